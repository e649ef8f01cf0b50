name: CI
on:
  push: {branches: [main], tags: ["v*"]}
  pull_request:
permissions: {contents: read}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix: {command: [bash .ci/run, make test-long]}
    # Debian, as root, since the tests unpack its packages and make a Kubernetes node.
    container:
      image: python:3.11-bookworm
      options: --privileged --cgroupns=host --volume /var/tmp
    env: {TMPDIR: /var/tmp}
    steps:
      # The whole history, since the upgrade test installs the last release from it.
      - uses: actions/checkout@v4
        with: {fetch-depth: 0}
      - run: git config --global --add safe.directory "$PWD"
      - run: ${{ matrix.command }}

  publish:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: test
    runs-on: ubuntu-24.04
    permissions: {contents: read, packages: write}
    env:
      TOKEN: ${{ secrets.GITHUB_TOKEN }}
    steps:
      - uses: actions/checkout@v4
      - uses: azure/setup-helm@v4
      - run: |
          version="${GITHUB_REF_NAME#v}" home="ghcr.io/${GITHUB_REPOSITORY_OWNER,,}"
          grep -qx "version = \"$version\"" pyproject.toml
          echo "$TOKEN" | docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin
          make image IMAGE="$home/jiule:$version"
          docker push "$home/jiule:$version"
          sed -i "s|repository: jiule|repository: $home/jiule|" helm/jiule/values.yaml
          helm package helm/jiule
          helm push "jiule-$version.tgz" "oci://$home/charts"
