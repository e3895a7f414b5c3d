"""What C++ leaves undefined, and programs rely on because nvcc and NVIDIA's GPUs give it a meaning."""

from warp2wave.engine.unit import Unit
from warp2wave.support.headers import support_header_name


def applies(unit: Unit) -> bool:
    if not unit.is_cuda or support_header_name(unit.path):
        return False
    return any(map(unit.project.is_device_source, unit.index.roots(unit.path)))
