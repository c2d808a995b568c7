# shellcheck shell=bash
# shellcheck disable=SC2154 # lib.sh sets tests and build_root
# For the tests and cases that use a double of the CUDA driver.

cuda_tool() { "$build_root/tests/cuda-tool" "$@"; }

# double FOLDER [VERSION [FLAG...]]: a libcuda.so.1 there.
double() {
    local file=libcuda.so.${2:-550.54.14}
    mkdir -p "$1"
    gcc -D_GNU_SOURCE -O1 -shared -fPIC -Wl,-soname,libcuda.so.1 "$tests/fixtures/watched-libcuda.c" \
        -o "$1/$file" -lm "${@:3}"
    ln -s "$file" "$1/libcuda.so.1"
}

# nvml_double FOLDER: a libnvidia-ml.so.1 there; see fixtures/fake-nvml.c.
nvml_double() { gcc -shared -fPIC "$tests/fixtures/fake-nvml.c" -o "$1/libnvidia-ml.so.1"; }

# full_doubles: a libcuda and an NVML that serve --probe=full, first on the library path.
full_doubles() {
    gcc -D_GNU_SOURCE -O2 -shared -fPIC "$tests/fixtures/full-libcuda.c" -lm -o libcuda.so.1
    nvml_double .
    export LD_LIBRARY_PATH=$PWD
}

# gpu_holder NAME [ORDINAL]: starts a process that cudiag will believe to use that GPU, and prints
# its pid. It ends with the test.
gpu_holder() {
    cp "$(command -v tail)" "$1"
    : >"nvidia${2:-0}"
    { "./$1" --pid=$$ -s 0.1 -f /dev/null >/dev/null 2>&1 & } 9<"nvidia${2:-0}"
    until [[ $(<"/proc/$!/comm") == "$1" ]]; do sleep 0.01; done
    echo $!
}

# as_nodes_driver FOLDER COMMAND...: runs it with that folder where a container runtime mounts the
# driver, in a mount namespace of its own.
as_nodes_driver() {
    # shellcheck disable=SC2016 # for the inner shell
    unshare -m sh -c 'mount -t tmpfs -o mode=755 none /usr/local && mkdir -p /usr/local/nvidia/lib64 &&
        cp -a "$0"/. /usr/local/nvidia/lib64 && exec "$@"' "$@"
}

need_mount_namespace() { unshare -m true || skip "needs a mount namespace"; }

# cuda_app [FLAG...]: ./app, whose arguments are steps; see fixtures/cuda-app.c.
cuda_app() { gcc -D_GNU_SOURCE -g "$tests/fixtures/cuda-app.c" -o app "$@" -ldl -pthread; }

# Both, with the double in driver/.
app_and_double() {
    double driver
    cuda_app -O0
}

expect_in_flight() { expect_json "[.processes[0].cuda.kernels[]?.name] | join(\" \") == \"$1\""; }

# ptx VERSION TARGET: prints the top of a PTX file.
ptx() { printf '// made for a test\n.version %s\n.target %s\n.address_size 64\n' "$1" "$2"; }

# cubin CAPABILITY TOOLKIT [BYTES]: prints the frame of a cubin of ELF ABI 7.
cubin() {
    perl -e '($gpu, $toolkit, $size) = @ARGV;
        print pack("a8 C x7 v v V x16 Q< V v6", "\177ELF\2\1\1", 7, 2, 190, $toolkit, $size, $gpu, 64, 0, 0, 64, 2, 1),
            "\0" x $size, pack("x4 V x56", 3)' "$1" "${2/./}" "${3:-256}"
}

# fatbin ENTRY...: prints the headers of one; see fixtures/make-fatbin.
fatbin() { perl "$tests/fixtures/make-fatbin" "$@"; }

# script_with MODULE: app.py, from standard input. Skips the case if Python lacks the module.
script_with() {
    python3 -c "import importlib.util as u; exit(not u.find_spec('$1'))" || skip "needs $1"
    cat >app.py
}

# cuda_compile [FLAG...]: ./app, from CUDA C++ on standard input.
cuda_compile() {
    cat >app.cu
    nvcc -arch=native app.cu -o app -L/usr/local/cuda/lib64/stubs -Xlinker -rpath=/usr/local/cuda/lib64 "$@"
}

# nccl_double [FLAG...]: ./libnccl.so.2; see fixtures/watched-libnccl.c.
nccl_double() {
    gcc -D_GNU_SOURCE -O1 -shared -fPIC -Wl,-soname,libnccl.so.2 "$tests/fixtures/watched-libnccl.c" \
        -o libnccl.so.2 "$@" -ldl
}

# nccl_app [FLAG...]: ./app, whose arguments are steps; see fixtures/nccl-app.c. It makes the double
# if there is none.
nccl_app() {
    [[ -e libnccl.so.2 ]] || nccl_double -O1
    gcc -D_GNU_SOURCE -g "$tests/fixtures/nccl-app.c" -o app -Wl,--as-needed,-rpath,"$PWD" "$@" libnccl.so.2 -ldl
}
