# Every way to install works: from a git URL, from the npm tarballs, and through the action.
# There is one build: the programs from the git URL are also the ones that are packed. Optimising them would take most
# of this part's time, and shows nothing about installing.
export CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_LTO=off
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# As in a release, the C library is linked in. Naming the target keeps that flag away from the macro crates.
RUSTFLAGS="-C target-feature=+crt-static" cargo install --locked --git "file://$PWD" --rev "$(git rev-parse HEAD)" \
    --target "$(rustc --print host-tuple)" --target-dir target/install --root "$work" respire-conform respire-adapter fake-rsrs

.ci/old-glibc "$work"/bin/*
if .ci/old-glibc /bin/ls 2> /dev/null; then
    echo "error: .ci/old-glibc accepts a program that was built for this system's glibc" >&2
    exit 1
fi

platform=$(node --print 'process.platform + "-" + process.arch')
mkdir "$work/programs"
mv "$work/bin" "$work/programs/$platform"
node npm/pack.js "$work/programs" "$work/release"
.ci/start-programs "$work/release" "$platform"
RESPIRE_RELEASE=$work/release node --test --test-concurrency 1 --test-reporter spec npm/tests/*.test.js action/tests/*.test.js
