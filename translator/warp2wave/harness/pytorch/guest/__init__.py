"""What runs inside the Python of a command under `emulate --torch`, as the package `warp2wave_torch`.

That Python need not have warp2wave, so these files import only the standard library, torch and pytest.
"""
