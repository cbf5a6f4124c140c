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
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install nox
      - name: Everything
        if: runner.os == 'Linux'
        run: nox -s lint tests
        env:
          # PyPI's torch for Linux brings several gigabytes of GPU libraries.
          PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
      - name: The student's half, and an instructor's round in the browser's sandbox
        if: runner.os != 'Linux'
        run: nox -s portable-3.12 instructor
