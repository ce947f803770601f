name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: .ci/run

  desktops:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    env:
      PYTHONUTF8: "1" # For the tests' own files. The first day below runs without it.
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install --constraint requirements.lock --editable ".[dev]"
      - run: python -m pytest --numprocesses auto --dist loadfile
      - run: python installer/first_day.py build/first-day
        env:
          PYTHONUTF8: "0"

  installer:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - run: sudo apt-get update && sudo apt-get install --yes nsis libegl1
      - run: make installer
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: build/windows/sonocadx-*

  installed-on-windows:
    needs: installer
    runs-on: windows-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: windows
      - run: Start-Process -Wait (Get-Item sonocadx-*-setup.exe) /S
      - run: '& "$env:LOCALAPPDATA\Programs\sonocadx\bin\sonocadx.exe" --version'
      - run: '& "$env:LOCALAPPDATA\Programs\sonocadx\python\python.exe" installer\first_day.py first-day'
