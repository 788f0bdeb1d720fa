name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      SEEHEAR_MIRROR: "off"
      SEEHEAR_SEARCH_SITE: none
      # `uv run` would replace the pinned versions with the newest.
      UV_NO_SYNC: 1
    steps:
      - uses: actions/checkout@v4
        with:
          # Installing from a git URL fetches from this clone, which a shallow one does not allow.
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Install a display and voices for the tests
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y xvfb openbox xterm xdotool x11-utils espeak-ng fonts-noto-cjk fonts-liberation strace
      - name: Quick tests
        run: |
          python -m pip install -c constraints.txt uv
          uv venv --python "$(python -c 'import sys; print(sys.executable)')"
          uv run scripts/test.py
      - name: Install the other tools
        run: uv pip install -c constraints.txt -e . --group dev
      # Later Pythons resolve other majors of NumPy and PyAV, whose type stubs differ.
      - name: Check
        if: matrix.python == '3.11'
        run: uv run ruff check . && uv run ruff format --check . && uv run mypy --strict src && uv run lint-imports && npm install && npm run check
      - name: Download the models
        run: uv run seehear setup install
      - name: Install outside the checkout and read the demo
        run: uv run python -m scripts.check_install
      # The corpus, Ray, dsh and a Wayland desktop are not on these runners, so the tests that need them skip.
      - name: The other tests
        run: uv run pytest --rest --numprocesses=auto --dist=loadfile
