# shellcheck shell=bash
# Installs Debian packages, or says which ones to install.

fail() {
  echo "error: $*" >&2
  exit 1
}

install_packages() {
  local package missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "note: this is not a Debian system; the build needs the equivalents of: $*" >&2
    return
  fi
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  # apt fails rather than waits for another apt, so steps that run side by side take turns.
  {
    flock 9 && "${as_root[@]}" apt-get update -qq &&
      "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}"
  } 9<"${BASH_SOURCE[0]}" >/dev/null ||
    fail "cannot install packages. As root, run: apt-get install ${missing[*]}"
}
