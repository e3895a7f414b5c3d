# Reads nvcc's command line, and sorts it by who is to get each flag.
inputs=()
mode=()           # what to stop after; empty for a link
common=()         # for every compiler: macros, folders and dependencies
device=()         # for hipcc alone
host=()           # for the host's compiler and linker, in g++'s words
link=()
archiver=ar archive_options=() run_arguments=() asked_architectures=()
host_compiler=${NVCC_CCBIN:-g++}
declare -A arithmetic=()
flags_read=0 standard= host_level= language= output= folder= suffix= product=program
is_verbose= is_dry= is_device_debug= is_device_optimised= is_fast_math=

fail() { echo "nvcc fatal   : $1" >&2; exit 1; }

# A role is given a flag's value, and then the words that the table has for it.
role_device() { device+=("${@:2}"); }
role_common() { common+=("${@:2}"); }
role_valued() { common+=("$2$1"); }
role_dependency() { common+=("$2" "$1"); }
role_path() { local name=${1//\"/}; [[ $2 == -I ]] && common+=("-I$name") || common+=("$2" "$name"); }
role_macro() {
  local name=${1%%=*}
  # FindCUDA repeats what nvcc defines itself, and ROCm's headers would take hipcc for nvcc.
  [[ $name =~ ^__(CUDACC|NVCC)__$ ]] || common+=("$2${hip_macros[${name:-_}]:-$name}${1#"$name"}")
}
role_host_flag() { host+=("$2"); }
role_host_level() { host_level=-O$1; }
role_host_compiler() {
  [[ -d $1 ]] && host_compiler=$1/g++ || host_compiler=$1
  # Builds pin an old release because their nvcc takes no newer one.
  if [[ ${1##*/} =~ ^g(cc|\+\+)-[0-9.]+$ ]] && ! command -v "$1" >/dev/null; then
    echo "nvcc warning : $1 is not installed, so g++ is used" >&2
    host_compiler=g++
  fi
}
role_link() { link+=("$2${1//\"/}"); }
role_standard() { standard=$1; }
role_language() { language=${1/#cu/hip}; }
role_output() { output=$1; }
role_output_folder() { folder=$1/; }
role_product() { product=$2; }
role_architecture() { [[ ! $1 =~ (compute|sm)_([0-9]+) ]] || asked_architectures[BASH_REMATCH[2]]=1; }
role_verbose() { is_verbose=1; }
role_dry_run() { is_verbose=1 is_dry=1; }
role_device_debug() { is_device_debug=1; common+=(-D__CUDACC_DEBUG__); }
role_device_optimised() { is_device_optimised=1; }
role_fast_math() { is_fast_math=1; }
role_arithmetic() { arithmetic[$2]=$1; }
role_archiver() { archiver=$1; }
role_archive_options() { archive_options+=("$1"); }
role_run_arguments() { run_arguments+=("$1"); }
role_mode() { [[ $2 == -c && ${mode[*]} ]] || mode=("$2"); [[ ${mode[0]} != -c ]] && suffix= || suffix=o; }
role_relocatable() { device+=("${@:2}"); role_mode "" -c; }
role_code_object() { mode=(--cuda-device-only -c) suffix=${flag##*-}; }

# nvcc pastes it into a shell's command, and builds quote it for that.
role_host() { eval "host+=($1)"; }

# The shell parts this one too, but nvcc keeps it from expanding $ORIGIN.
role_linker() {
  local word
  while IFS= read -r -d '' word; do link+=(-Xlinker "$word"); done < <(xargs -r printf '%s\0' <<<"$1")
}

role_options_file() {
  local words
  ((++flags_read < 100)) || fail "the options file $1 includes itself"
  [[ -r $1 ]] || fail "Could not open options file '$1'"
  mapfile -d '' words < <(tr -d '\r' <"$1" | xargs -r printf '%s\0')
  read_flags "${words[@]}"
}

role_list_architectures() { echo "$2_$cuda_arch"; exit; }

role_version() {
  echo "nvcc: NVIDIA (R) Cuda compiler driver's command line, served by hipcc" # CMake looks for the first words
  echo "Cuda compilation tools, release $cuda_major.$cuda_minor, V$cuda_major.$cuda_minor.0"
  exit
}

role_help() {
  echo "Usage  : nvcc [options] <inputfile>"
  echo "This takes nvcc's options, and builds with hipcc for the AMD GPUs that HIP_ARCH lists."
  grep -oE '^ +--?[A-Za-z][^)]*\)' "$toolkit/driver/tables.sh" | tr -s ' |)' '\n' | grep . | sort -u
  exit
}

# usage: each_listed ROLE LIST WORD...
# As in nvcc, a comma parts two values unless it is in double quotes, and a backslash protects what follows it.
each_listed() {
  local rest=$2, value= is_quoted= piece='^(\\.|[^\\",]+|.)'
  while [[ $rest =~ $piece ]]; do
    rest=${rest#"${BASH_REMATCH[0]}"}
    case ${BASH_REMATCH[0]} in
      \\?) value+=${BASH_REMATCH[0]:1} ;;
      \") value+=\"; [[ $is_quoted ]] && is_quoted= || is_quoted=1 ;;
      ,) [[ $is_quoted && $rest ]] && value+=, || { [[ -z $value ]] || "$1" "$value" "${@:3}"; value=; } ;;
      *) value+=${BASH_REMATCH[0]} ;;
    esac
  done
}

# What is not nvcc's goes to the host's compiler, unless only clang could have meant it.
other_flag() {
  case $1 in
    -Wl,* | -static* | -rdynamic | -no-pie | -pie) link+=("$1") ;;
    --offload* | --hip* | --rocm* | -fgpu* | -fno-gpu* | -munsafe-fp*) device+=("$1") ;;
    *) host+=("$1") ;;
  esac
}

read_flags() {
  local word
  while (($#)); do
    word=$1
    shift
    if [[ $word != -* ]]; then
      inputs+=("$word")
    elif [[ $word == -Werror && ($# == 0 || $1 == -* || -e $1) ]]; then
      other_flag "$word" # the host compiler's, which takes no value
    elif takes_value "$word"; then
      (($#)) || fail "argument expected after '$word'"
      apply_flag "$word" "$1"
      shift
    elif takes_value "${word%%=*}"; then
      apply_flag "${word%%=*}" "${word#*=}"
    elif ! apply_flag "$word" ""; then
      case $word in
        -[DUILlO]?* | -t[0-9]*) apply_flag "${word:0:2}" "${word:2}" ;;
        -Xclang | -mllvm | -Xarch_host | -Xarch_device) device+=("$word" "$1") && shift ;;
        -iquote | -idirafter | -imacros | -MQ | --param) host+=("$word" "$1") && shift ;;
        *) other_flag "$word" ;;
      esac
    fi
  done
}
