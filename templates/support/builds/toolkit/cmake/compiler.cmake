# Gives CMake a CUDA toolkit in the build's folder. Its programs call the port's, and remember what was configured.

function(w2w_find_rocm)
  if(NOT EXISTS "${W2W_HIPCC}")
    set(quietly OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND sh "${W2W_TOOLKIT}/bin/rocm-path" OUTPUT_VARIABLE rocm ${quietly})
    execute_process(COMMAND sh "${W2W_TOOLKIT}/bin/rocm-path" --hipcc OUTPUT_VARIABLE hipcc ${quietly})
    set(W2W_ROCM "${rocm}" CACHE PATH "The folder of ROCm" FORCE)
    set(W2W_HIPCC "${hipcc}" CACHE FILEPATH "ROCm's compiler" FORCE)
  endif()
  string(REGEX REPLACE "[, ]" ";" targets "$ENV{HIP_ARCH}")
  if(NOT targets)
    set(targets ${W2W_DEFAULT_TARGET})
  endif()
  if(NOT CMAKE_HIP_ARCHITECTURES)
    set(CMAKE_HIP_ARCHITECTURES "${targets}" CACHE STRING "The AMD GPUs to build for")
  endif()
  set(W2W_CUDA_ROOT "${CMAKE_BINARY_DIR}/CMakeFiles/warp2wave" CACHE INTERNAL "What stands in for the CUDA toolkit")
endfunction()

# Each file keeps its time unless it changes. Every .cu file includes the stamp, and so is built again for other targets.
function(w2w_remember_targets)
  file(CONFIGURE OUTPUT "${W2W_CUDA_ROOT}/configured" @ONLY
       CONTENT "export HIP_ARCH='@CMAKE_HIP_ARCHITECTURES@' W2W_STAMP=\"$W2W_CUDA_ROOT/stamp.h\"\n")
  file(CONFIGURE OUTPUT "${W2W_CUDA_ROOT}/stamp.h" @ONLY CONTENT "// For @CMAKE_HIP_ARCHITECTURES@\n")
endfunction()

function(w2w_lay_out_toolkit)
  set(root "${W2W_CUDA_ROOT}")
  execute_process(COMMAND "${CMAKE_COMMAND}" -E env "W2W_ROCM=${W2W_ROCM}" "W2W_HIPCC=${W2W_HIPCC}"
                          bash "${W2W_TOOLKIT}/bin/lay-out" "${root}" OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
  if(NOT EXISTS "${root}/configured")
    w2w_remember_targets()
  endif()

  # For all that runs while CMake does.
  set(ENV{W2W_CONFIGURING} 1)
  set(ENV{PATH} "${root}/bin:$ENV{PATH}")
  string(JOIN : linkers "${root}/libexec" $ENV{COMPILER_PATH})
  set(ENV{COMPILER_PATH} "${linkers}")
  string(JOIN : headers "${W2W_TOOLKIT}/cmake/probing" $ENV{CPATH})
  set(ENV{CPATH} "${headers}")
  foreach(name CUDA_HOME CUDA_PATH)
    set(ENV{${name}} "${root}")
  endforeach()
  if(NOT DEFINED ENV{ROCM_PATH})
    set(ENV{ROCM_PATH} "${W2W_ROCM}")
  endif()

  # The folder may have been configured for NVIDIA's compiler.
  if(NOT "$CACHE{CMAKE_CUDA_COMPILER}" STREQUAL "${root}/bin/nvcc")
    file(REMOVE "${CMAKE_BINARY_DIR}/CMakeFiles/${CMAKE_VERSION}/CMakeCUDACompiler.cmake")
  endif()
  set(CMAKE_CUDA_COMPILER "${root}/bin/nvcc" CACHE FILEPATH "The stand-in for nvcc" FORCE)
  variable_watch(CMAKE_CUDA_COMPILER w2w_keep_compiler)
endfunction()

# Projects name the compiler in many ways, and none may lead to NVIDIA's.
function(w2w_keep_compiler variable access value)
  if(access MATCHES MODIFIED AND NOT value STREQUAL "${W2W_CUDA_ROOT}/bin/nvcc")
    set(CMAKE_CUDA_COMPILER "${W2W_CUDA_ROOT}/bin/nvcc" PARENT_SCOPE)
  endif()
endfunction()

macro(w2w_use_toolkit)
  set(W2W_PROGRAMS "${W2W_CUDA_ROOT}/bin/") # for commands that run in the build, whose PATH is not ours
  list(APPEND CMAKE_PREFIX_PATH "${W2W_ROCM}")
  list(PREPEND CMAKE_INCLUDE_PATH "${W2W_CUDA_ROOT}/include")
  list(PREPEND CMAKE_LIBRARY_PATH "${W2W_CUDA_ROOT}/lib64")
  list(APPEND CMAKE_MODULE_PATH "${W2W_TOOLKIT}/cmake/modules")
endmacro()
