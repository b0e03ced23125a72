// Plotly has no sphere, so a "spheres" trace is drawn as a mesh. The server sends only centres and radii.
const RINGS = 9;
const SEGMENTS = 14;

export interface Spheres {
  type: "spheres";
  centres: [number, number, number][];
  radii: number[];
  intensity: number[];
}

/** All in one mesh, since a trace each would be slow to draw. */
export function asMesh({ centres, radii, intensity, ...style }: Spheres): object {
  const points = { x: [] as number[], y: [] as number[], z: [] as number[], intensity: [] as number[] };
  const faces = { i: [] as number[], j: [] as number[], k: [] as number[] };
  centres.forEach(([x, y, z], sphere) => {
    const radius = radii[sphere] ?? 0;
    for (let ring = 0; ring < RINGS; ring++) {
      for (let segment = 0; segment < SEGMENTS; segment++) {
        const polar = (Math.PI * ring) / (RINGS - 1);
        const around = (2 * Math.PI * segment) / (SEGMENTS - 1);
        const corner = points.x.length;
        points.x.push(x + radius * Math.sin(polar) * Math.cos(around));
        points.y.push(y + radius * Math.sin(polar) * Math.sin(around));
        points.z.push(z + radius * Math.cos(polar));
        points.intensity.push(intensity[sphere] ?? 0);
        if (ring === RINGS - 1 || segment === SEGMENTS - 1) continue;
        faces.i.push(corner, corner + 1);
        faces.j.push(corner + SEGMENTS, corner + SEGMENTS);
        faces.k.push(corner + 1, corner + SEGMENTS + 1);
      }
    }
  });
  return { ...style, ...points, ...faces, type: "mesh3d" };
}
