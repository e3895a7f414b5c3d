# Read by `cmake --install`. Makes what was installed usable without the port's own folders.
set(W2W_TOOLKIT "${CMAKE_CURRENT_LIST_DIR}/..")

# A package that looks for the toolkit gets a file beside it that defines the toolkit's targets.
function(w2w_mend_package file)
  set(search "(w2w_find_package|find_package|FIND_PACKAGE|find_dependency|FIND_DEPENDENCY) *\\( *CUDA(Toolkit)?([ \n][^)]*)?\\)")
  file(READ "${file}" text)
  if(text MATCHES "${search}")
    string(REGEX REPLACE "include\\([^\n]*toolkit/rocm.cmake\"\\)" "" text "${text}")
    string(REGEX REPLACE "${search}" "include(\"\${CMAKE_CURRENT_LIST_DIR}/w2w_cuda_targets.cmake\")" text "${text}")
    file(WRITE "${file}" "${text}")
    file(READ "${W2W_TOOLKIT}/cmake/cuda_targets.cmake" targets)
    get_filename_component(folder "${file}" DIRECTORY)
    file(WRITE "${folder}/w2w_cuda_targets.cmake"
         "set(W2W_ROCM [==[${W2W_ROCM}]==] CACHE PATH \"The folder of ROCm\")\n${targets}\nw2w_describe_toolkit()\n")
  endif()
endfunction()

function(w2w_mend_installation variable access)
  if(NOT access MATCHES MODIFIED OR NOT CMAKE_INSTALL_MANIFEST_FILES)
    return()
  endif()
  list(TRANSFORM CMAKE_INSTALL_MANIFEST_FILES PREPEND "$ENV{DESTDIR}" OUTPUT_VARIABLE files)
  foreach(file IN LISTS files)
    if(file MATCHES "\\.cmake$" AND NOT IS_SYMLINK "${file}")
      w2w_mend_package("${file}")
    endif()
  endforeach()
  set(ENV{W2W_ROCM} "${W2W_ROCM}")
  execute_process(COMMAND "${W2W_TOOLKIT}/bin/mend-installed" ${files} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Older policies install the subdirectories after this file is read. The manifest is put together when all is done.
variable_watch(CMAKE_INSTALL_MANIFEST_CONTENT w2w_mend_installation)
