# Compiles one source: a .cu file with hipcc, and any other with the host's compiler.

is_source() { [[ $1 =~ \.(cu|CU|hip|c|cc|cpp|cxx|C|c\+\+)$ || ($language && ! $1 =~ \.(o|obj|a|so(\.[0-9.]+)?)$) ]]; }

# usage: compile SOURCE ARGUMENT...
compile() {
  local kind=$language
  [[ $kind ]] || case $1 in *.cu | *.CU | *.hip) kind=hip ;; *.c) kind=c ;; *) kind=c++ ;; esac
  if [[ $1 == *CMakeCUDACompiler*.cu ]]; then
    compile_cmake_probe "$@"
  elif [[ $kind == hip ]]; then
    compile_for_gpu "$@"
  else
    compile_for_host "$kind" "$@"
  fi
}

compile_for_gpu() {
  # g++ links these objects, and on most systems it makes position-independent programs.
  local defaults=(-std=gnu++17 -fPIE) own_library
  [[ ${clang+set} ]] || translate_for_clang
  if [[ $host_compiler != g++ ]]; then # the objects must suit the C++ library that this compiler will link
    own_library=$("$host_compiler" -print-file-name=libstdc++.so)
    if [[ $own_library == /* && ! $own_library -ef $(g++ -print-file-name=libstdc++.so) ]]; then
      defaults+=("--gcc-install-dir=$(dirname "$("$host_compiler" -print-libgcc-file-name)")")
    fi
  fi
  # A probe that a build writes as it is configured has not been translated.
  if [[ ${W2W_CONFIGURING-} ]] && ! grep -qs warp2wave/ "$1"; then
    defaults+=(-include cuda_runtime.h)
  fi
  [[ -z ${W2W_STAMP-} ]] || defaults+=(-include "$W2W_STAMP")
  compile_leniently "${defaults[@]}" "${clang[@]}" "${lenient[@]}" -idirafter "$root/include" -x hip "$@"
}

# nvcc checks little of a template until it is used. clang can do the same, but a call in one may then reach a
# function that is declared later. So that is only tried on a file that does not compile without it.
compile_leniently() {
  local status=0
  run_hipcc "$@" 2>"$scratch/errors" || status=$?
  if [[ $status != 0 ]] && run_hipcc "${late_templates[@]}" "$@" 2>"$scratch/late-errors"; then
    echo "nvcc warning : clang rejects a template here, so this file's are checked only where used" >&2
    mv "$scratch/late-errors" "$scratch/errors"
    status=0
  fi
  cat "$scratch/errors" >&2
  return $status
}

# usage: compile_for_host LANGUAGE SOURCE ARGUMENT...
compile_for_host() {
  local words=("${host[@]}" ${host_level:+"$host_level"} "${common[@]}" -D__HIP_PLATFORM_AMD__ -isystem "$root/include")
  local status=0
  [[ $1 == c || -z $standard ]] || words=("-std=$standard" "${words[@]}")
  run "$host_compiler" "${words[@]}" -x "$@" 2>"$scratch/errors" || status=$?
  if [[ $status != 0 ]] && errors_ask_for_hipcc; then
    compile_for_gpu "${@:2}"
  else
    cat "$scratch/errors" >&2
    return $status
  fi
}

# CUDA's versions of these headers suit any compiler, and ROCm's only hipcc.
errors_ask_for_hipcc() { grep -qE 'hip_fp8|rocprim|(hip|roc)rand_kernel|/(hipcub|thrust)/' "$scratch/errors"; }

# CMake learns which compiler it has from the macros that these sources see. HIP's headers must never see them.
compile_cmake_probe() {
  local identity=(-D__NVCC__ -D__CUDACC__ "-D__CUDACC_VER_MAJOR__=$cuda_major" "-D__CUDACC_VER_MINOR__=$cuda_minor")
  run "$host_compiler" "${identity[@]}" -D__CUDACC_VER_BUILD__=0 -isystem "$toolkit/cmake/identifying" -fPIE -x c++ "$@"
}

# clang gives a rule for each pass. FindCUDA reads only nvcc's one: a space before the colon, and one file a line.
list_dependencies() {
  compile "$@" "${mode[@]}" | awk '
    /^#/ { next }
    { gsub(/\\ /, "\001"); is_continued = sub(/\\$/, ""); rule = rule $0 }
    is_continued { next }
    match(rule, /:( |$)/) {
      count = split(substr(rule, RSTART + 1), files, " ")
      if (count) target = substr(rule, 1, RSTART - 1); else if (!seen[rule]++) phony = phony "\n" rule
      for (at = 1; at <= count; at++) if (!seen[files[at]]++) list = list (list ? " \\\n    " : " ") files[at]
    }
    { rule = "" }
    END { print target " :" list phony }' | sed 's/\x01/\\ /g'
}
