# Links as nvcc does: device code first, if any is relocatable, and then all with the host's compiler.

has_relocatable_code() { grep -qsa __CLANG_OFFLOAD_BUNDLE__hip "$1"; }

# Fills `relocatable` with the objects whose device code is yet to be linked. Those of archives come last.
find_relocatable() {
  local file place library archives=()
  relocatable=()
  for file in "${objects[@]}"; do
    case $file in
      *.a) archives+=("$file") ;;
      *.so | *.so.*) ;;
      *) ! has_relocatable_code "$file" || relocatable+=("$file") ;;
    esac
  done
  for library in "${link[@]}"; do
    for place in "${link[@]}"; do
      file=${place#-L}/lib${library#-l}.a
      [[ $place/$library != -L*/-l* || ! -f $file ]] || { archives+=("$file"); break; }
    done
  done
  [[ ${archives[*]} ]] || return 0
  while IFS= read -r file; do
    if [[ $(head -c 7 "$file" 2>/dev/null) == '!<thin>' ]]; then
      while IFS= read -r place; do ! has_relocatable_code "$place" || relocatable+=("$place"); done < <(ar t "$file")
    elif has_relocatable_code "$file"; then
      unpack "$file"
    fi
  done < <(realpath -m "${archives[@]}" | awk '!seen[$0]++')
}

# hipcc leaves out the members of an archive that is given no object to call them. Two may have one name.
unpack() {
  local member place
  local -A count=()
  while IFS= read -r member; do
    place=$(mktemp -d -p "$scratch")
    count[$member]=$((${count[$member]:-0} + 1))
    (cd "$place" && ar xN "${count[$member]}" "$1" "$member")
    ! has_relocatable_code "$place/$member" || relocatable+=("$place/$member")
  done < <(ar t "$1")
}

# usage: link_device_code OUTPUT
# hipcc can only link device code along with the host's, so the host's is taken out again. The first definition wins,
# since NVIDIA's linker would not have read a member of an archive that repeats one.
link_device_code() {
  if [[ -z ${relocatable[*]} ]]; then
    run "$host_compiler" -x c -c /dev/null -o "$1"
    return
  fi
  run_hipcc --hip-link -fgpu-rdc --no-offload-new-driver -r -no-hip-rt -w -Wl,--allow-multiple-definition \
    -Xoffload-linker --allow-multiple-definition -mllvm "$keep_every_thread" \
    "${relocatable[@]}" -o "$scratch/with-host-code.o"
  run objcopy --weaken -j .hip_fatbin -j .hip_gpubin_handle -j .note.GNU-stack "$scratch/with-host-code.o" "$1"
}

# The stand-in for ld puts ROCm's libraries in the place of the toolkit's.
link_program() {
  find_relocatable
  if [[ ${relocatable[*]} ]]; then
    link_device_code "$scratch/device-code.o"
    objects+=("$scratch/device-code.o")
  fi
  # CMake takes this line for the way to link, and looks in it for the folder that `describe` gave.
  [[ -z $is_verbose ]] || echo "#\$ $host_compiler $library_folder -lcudadevrt -lcudart_static" >&2
  run "$host_compiler" "-B$root/libexec/" "${host[@]}" ${host_level:+"$host_level"} \
    -Wl,--start-group "${objects[@]}" "${link[@]}" -lcudart_static -lrt -lpthread -ldl -Wl,--end-group -o "$1"
}
