// The class that a pointer or a reference leads to, so that its constants can be named without an object.
#pragma once

#include <type_traits>

namespace w2w {

template <typename Handle>
using class_of = typename std::remove_pointer<typename std::decay<Handle>::type>::type;

}  // namespace w2w
