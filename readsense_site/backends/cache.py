"""The cache holds only rate limits. Without Redis each process counts by itself, and sign-in goes on."""

import logging
import time
from typing import Any, ClassVar

import redis
from django.core.cache.backends.locmem import LocMemCache
from django.core.cache.backends.redis import RedisCache

logger = logging.getLogger(__name__)

RETRY_AFTER_S = 5
local = LocMemCache("without-redis", {"OPTIONS": {"MAX_ENTRIES": 100_000}})


def with_fallback(name: str) -> Any:
    def method(self: "RedisOrLocalCache", *arguments: Any, **options: Any) -> Any:
        if time.monotonic() >= RedisOrLocalCache.avoid_until_s:
            try:
                return getattr(RedisCache, name)(self, *arguments, **options)
            except redis.RedisError as error:
                logger.error("Redis is unavailable, so this process keeps its own rate limits: %s", error)
                RedisOrLocalCache.avoid_until_s = time.monotonic() + RETRY_AFTER_S
        return getattr(local, name)(*arguments, **options)

    return method


class RedisOrLocalCache(RedisCache):
    avoid_until_s: ClassVar[float] = 0  # On the class, since Django makes an instance for each request

    add = with_fallback("add")
    clear = with_fallback("clear")
    delete = with_fallback("delete")
    delete_many = with_fallback("delete_many")
    get = with_fallback("get")
    get_many = with_fallback("get_many")
    has_key = with_fallback("has_key")
    set = with_fallback("set")
    set_many = with_fallback("set_many")
    touch = with_fallback("touch")
    incr_existing = with_fallback("incr")

    def incr(self, key: Any, delta: int = 1, version: int | None = None) -> int:
        try:
            return self.incr_existing(key, delta, version)
        except ValueError:  # Redis came or went since the counter was added
            self.add(key, delta, version=version)
            return delta
