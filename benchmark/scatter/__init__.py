"""The host benchmark of `atomicx.scatter`."""
