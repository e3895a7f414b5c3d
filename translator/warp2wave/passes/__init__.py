"""The rules, one to a module. Every module here is found and run; see `warp2wave.engine.rule`."""
