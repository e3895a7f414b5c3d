# Turns the sorted flags into clang's, for a .cu file. nvcc gives such a file's host code to g++ and its device code to
# NVIDIA's compiler, each with flags of its own. clang compiles both, so most flags must be kept to one side.

# clang warns of much that nvcc passes over, such as every error code that is not read.
lenient=(-Wno-error -Wno-unused-command-line-argument -Wno-unknown-warning-option -Wno-unused-result -Wno-unused-value)
late_templates=(-fdelayed-template-parsing -Wno-delayed-template-parsing-in-cxx20)

# Kernels often read one past an array's end and ignore the value. This pass would conclude that the last thread does
# not exist, and delete its other work.
keep_every_thread=-enable-constraint-elimination=false

# nvcc does not pair a thread's turns of a loop, and ROCm 7.2's code generator can crash on pairs of integers.
scalar_loops=-fno-vectorize

# Fills the array `clang`. Without `find_rocm` first, it trusts that clang knows every option of the host's.
translate_for_clang() {
  clang=()
  add_optimisation
  add_host_options "${host[@]}" ${host_level:+"$host_level"}
  add_standard
  add_arithmetic
  clang+=("${common[@]}" "${device[@]}")
}

# nvcc optimises device code unless it is given -G, and host code only when asked.
add_optimisation() {
  local optimised=(-O3 -Xarch_host -O0 -Xarch_device "-mllvm=$keep_every_thread" -Xarch_device "$scalar_loops")
  if [[ -z $is_device_debug ]]; then
    clang+=("${optimised[@]}")
  elif [[ $is_device_optimised ]]; then
    clang+=("${optimised[@]}" -Xarch_device -gline-tables-only)
  else
    clang+=(-O0 -Xarch_device -g)
  fi
}

# HIP's headers and the port's need C++17, which has dropped a few things that the older standards allow.
add_standard() {
  case $standard in
    "") ;;
    *++98 | *++03 | *++0x | *++1[14y]) clang+=("-std=${standard%++*}++17" -Wno-register -Wno-dynamic-exception-spec) ;;
    *) clang+=("-std=$standard") ;;
  esac
}

# A flag of its own wins over --use_fast_math, in any order. clang has one switch for division and square root.
add_arithmetic() {
  local flushes=false is_precise=true
  [[ -z $is_fast_math ]] || { flushes=true is_precise=false; clang+=(-fgpu-approx-transcendentals); }
  [[ ${arithmetic[ftz]:-$flushes} != true ]] || clang+=(-fgpu-flush-denormals-to-zero)
  if [[ ${arithmetic[prec-div]:-$is_precise} == false && ${arithmetic[prec-sqrt]:-$is_precise} == false ]]; then
    clang+=(-fno-hip-fp32-correctly-rounded-divide-sqrt)
  fi
  [[ ${arithmetic[fmad]-} != false ]] || clang+=(-Xarch_device -ffp-contract=off)
}

# Both sides get what decides how the source is read and how types are laid out. All else is for the host's code.
add_host_options() {
  local option
  while (($#)); do
    option=$1
    shift
    case $option in
      -[DUI] | -include | -imacros | -isystem | -iquote | -idirafter | -M[FTQ]) clang+=("$option" "$1") && shift ;;
      -Xlinker | -[Llzu] | --param) shift ;;
      -Wl,* | -[Ll]?* | -shared* | -static* | -rdynamic | -pie | -no-pie | -fuse-ld=* | -s | -B*) ;; # the linker's
      -Werror* | -pedantic-errors | -pipe | --param=*) ;;
      -flto* | -ffat-lto-objects | -fno-fat-lto-objects | -fuse-linker-plugin) ;; # g++ could not link clang's bitcode
      --coverage | -fprofile-* | -ftest-coverage) leave_out "$option" ;;           # nor does it have clang's runtime
      -std=*) standard=${option#*=} ;;
      # clang's device pass would not define the macro, and nvcc's does.
      -fopenmp | -fopenmp=*) clang+=(-fopenmp=libomp -Xarch_device -D_OPENMP=201511) ;;
      -O | -O[0-3sg] | -g) clang+=(-Xarch_host "$option") ;;
      -Wa,*) add_if_known -Xarch_host "$option" ;;
      -[DUIMW]?* | -isystem?* | -w | -pedantic | -pthread | -f[Pp][Ii][CcEe] | -fvisibility*) clang+=("$option") ;;
      -f*signed-char | -fshort-* | -fpack-struct* | -f*ms-* | -f*exceptions | -f*rtti | -f*char8_t | -fpermissive | \
        -f*strict-aliasing | -fwrapv | -f*operator-names | -ftemplate-* | -fconstexpr-* | -f*-prefix-map=* | \
        -f*diagnostics-* | -f*-charset=* | -f*sized-deallocation | -faligned-new* | --sysroot=* | -nostdinc* | \
        -stdlib=* | -m64) add_if_known "$option" ;;
      *) add_if_known -Xarch_host "$option" ;;
    esac
  done
}

# g++ has many options that clang lacks, and which they are changes with each release, so clang is asked.
# It passes over an unknown one after -Xarch_host, so it is also given the option alone.
add_if_known() {
  local question=(--cuda-host-only -nogpuinc -nogpulib -Werror=ignored-optimization-argument -c -x hip /dev/null)
  if [[ -z ${hipcc-} ]] || "${hipcc[@]}" "$@" "${!#}" "${question[@]}" -o /dev/null &>/dev/null; then
    clang+=("$@")
  else
    leave_out "${!#}"
  fi
}

# Builds probe for an option by whether it fails.
leave_out() {
  "$host_compiler" "$1" -fsyntax-only -x c++ /dev/null &>/dev/null || fail "Unknown option '$1'"
  echo "nvcc warning : hipcc cannot follow the host option $1, so .cu files are built without it" >&2
}
