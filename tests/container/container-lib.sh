# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # for the tests; from lib.sh
# Images are folders, made of this system's files.

contain=(bwrap --unshare-user --unshare-pid --bind image / --proc /proc --dev /dev)

need_bwrap() {
    need bwrap
    bwrap --unshare-user --unshare-pid --dev-bind / / --proc /proc true || skip "needs user, mount and pid namespaces"
}

# add_to_image PROGRAM...: with their libraries, at the paths that they have here.
add_to_image() {
    local program
    for program; do
        { echo "$program" && ldd "$program" | grep -o '/[^ ]*'; } | xargs cp --parents -t image
    done
}

new_image() {
    need_bwrap
    mkdir -p image/{proc,dev,tmp,etc,opt/bin,opt/lib}
    add_to_image /bin/bash /bin/true
    ln -s bash image/bin/sh
}

# new_old_image: one with glibc 2.17, which gcc then builds for.
new_old_image() {
    need_bwrap
    need_glibc 2.17
    mkdir -p image/{proc,dev,tmp,etc,lib64,opt/bin,opt/lib}
    cp -P "$sysroot"/lib64/{ld-*,lib{c,dl,m,pthread}{.so.*,-2.17.so}} image/lib64
    compile_against "$sysroot"
}

# mesh_library FOLDER [SOURCE]
mesh_library() {
    mkdir -p "$1"
    gcc -g -shared -fPIC -include stdlib.h -include string.h -include sys/types.h -include unistd.h -Wl,-soname,libmesh.so.1 \
        -xc - -o "$1/libmesh.so.1" <<<"int mesh(void) { return 0; } ${2-}"
}

# mesh_app LIBRARY_FOLDER [FLAG...]: the image's /opt/bin/app.
mesh_app() { gcc -xc - -xnone "$1/libmesh.so.1" "${@:2}" -o image/opt/bin/app <<<'int mesh(void); int main(void) { return mesh(); }'; }

# The image has the library, where the loader does not look.
image_off_path() {
    new_image
    mesh_library image/opt/lib
    mesh_app image/opt/lib
}

# crashing_constructor NAME
crashing_constructor() { echo "int size; __attribute__((constructor)) static void $1(void) { size = strlen(getenv(\"MESH_DIR\")); }"; }

# image_reader: the image's /opt/bin/reader, which opens its argument.
image_reader() {
    compile image/opt/bin/reader -include stdio.h \
        <<<'int main(int count, char **words) { return fopen(words[1], "r") ? 0 : (perror(words[1]), 1); }'
}

# offered_option RUNTIME: sets $option to the words that the verdict says to give it.
offered_option() {
    local words
    words=$(sed -n "s/.*give $1 this option: //p; s/.*give $1 the option \(.*\), and put .*/\1/p" verdict.txt | head -n 1)
    [[ $words ]] || fail "no option for $1: $(cat verdict.txt)"
    option=()
    eval "option+=($words)"
}
