import { listen } from "../guard";
import type { Tag } from "../tag";

/** Opens ReadSense's sign-in page in a pop-up, and resolves to the token that it hands back. */
export function tokenFromPopup({ server, course }: Tag): Promise<string> {
  const query = new URLSearchParams({ course, origin: location.origin });
  const popup = open(`${server}/t/sign-in?${query}`, "readsense", "popup,width=480,height=680");
  return new Promise((resolve, reject) => {
    if (!popup)
      reject(new Error("The sign-in window was blocked. Allow pop-ups for this site and try again."));
    listen(window, "message", ({ origin, source, data }: MessageEvent) => {
      if (origin === server && source === popup && data?.readsenseToken) resolve(data.readsenseToken);
    });
  });
}
