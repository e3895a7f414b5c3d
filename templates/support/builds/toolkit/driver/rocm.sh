# Runs ROCm's compiler.

# A launcher from `lay-out` has set these variables, unless the build has called the port's own nvcc.
find_rocm() {
  rocm=${W2W_ROCM:-$("$toolkit/bin/rocm-path")}
  hipcc=("${W2W_HIPCC:-$("$toolkit/bin/rocm-path" --hipcc)}")
  [[ $rocm ]] || exit 1
  local target targets=${HIP_ARCH:-$default_target}
  for target in ${targets//[;,]/ }; do hipcc+=("--offload-arch=$target"); done
}

run() {
  [[ -z $is_verbose ]] || echo "#\$ $*" >&2
  [[ $is_dry ]] || "$@"
}

# hipcc pastes its arguments into a shell's command, and loses or runs parts of any that are not plain.
run_hipcc() {
  local word quoted=() shown=()
  if [[ $is_dry || ! $(printf %s "$@") =~ [^[:alnum:]_./=,+:@%-] ]]; then
    run "${hipcc[@]}" "$@"
    return
  fi
  for word; do
    # It must still see whether it is to compile and to link.
    case $word in -c | -E | -M | -MM) shown+=("$word") ;; hip) shown+=(-x hip) ;; esac
    word=${word//\\/\\\\}
    quoted+=("\"${word//\"/\\\"}\"")
  done
  printf '%s\n' "${quoted[@]}" >"$scratch/arguments"
  [[ -z $is_verbose ]] || echo "#\$ ${hipcc[*]} $*" >&2
  "${hipcc[@]}" "${shown[@]}" "@$scratch/arguments"
}
