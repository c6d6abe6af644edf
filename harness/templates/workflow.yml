name: respire-conform
on: [push, pull_request]
permissions:
  contents: read
jobs:
  conform:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      # Replace OWNER with the GitHub account that has the repository of respire-conform.
      - uses: OWNER/respire-conform@main
        with:
