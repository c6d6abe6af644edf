# Formats, lints and types of every language in the tree.
cargo fmt --all --check
cargo clippy --locked --workspace --all-targets -- -D warnings

python=$RESPIRE_CONFORM_CACHE/python-tools
python3 -m venv "$python"
"$python/bin/pip" install --quiet --disable-pip-version-check -r .ci/requirements.txt
"$python/bin/ruff" check .
"$python/bin/ruff" format --check .
"$python/bin/mypy"

linters=$RESPIRE_CONFORM_CACHE/actionlint
[ -x "$linters/bin/actionlint" ] || micromamba create --quiet --yes --prefix "$linters" --channel conda-forge actionlint shellcheck
# actionlint checks action.yml through the workflow that uses it.
PATH=$linters/bin:$PATH actionlint
"$linters/bin/shellcheck" --shell bash .ci/run .ci/parts/*.sh action/*.sh
