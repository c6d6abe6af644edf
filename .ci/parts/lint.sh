# Formats, lints and types of every language in the tree.
cargo fmt --all --check
cargo clippy --locked --workspace --all-targets -- -D warnings

python=$RESPIRE_CONFORM_CACHE/python-tools
python3 -m venv "$python"
"$python/bin/pip" install --quiet --disable-pip-version-check -r .ci/requirements.txt
"$python/bin/ruff" check .
"$python/bin/ruff" format --check .
# Each folder holds scripts that import their neighbours, and two folders may have a script of one name.
git ls-files "*.py" | xargs -n 1 dirname | sort -u | xargs -n 1 "$python/bin/mypy"

npm ci --silent --ignore-scripts
npx eslint .
npx tsc

linters=$RESPIRE_CONFORM_CACHE/actionlint
[ -x "$linters/bin/actionlint" ] || micromamba create --quiet --yes --prefix "$linters" --channel conda-forge actionlint shellcheck
# actionlint checks action.yml through the workflow that uses it.
PATH=$linters/bin:$PATH actionlint
"$linters/bin/shellcheck" --shell bash .ci/run .ci/ignored-tests .ci/install-hosts .ci/offline .ci/old-glibc .ci/start-programs \
    .ci/windows/{cargo,install,wine} .ci/parts/*.sh action/*.sh
