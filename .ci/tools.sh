# Source this from the top of the checkout, as root on Debian.
# It puts nginx, Node, the MCP conformance suite and the MCP Inspector on PATH, installing those that are missing.

promptc_tools="$PWD/node_modules/.tools"
promptc_conformance=0.2.0-alpha.12
promptc_inspector=2.19.0
promptc_checkers="$promptc_tools/checkers-$promptc_conformance-$promptc_inspector"

PATH="$promptc_checkers/node_modules/.bin:$promptc_tools/node/bin:$PATH:/usr/sbin"
export PATH

if ! command -v nginx >/dev/null; then
    apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends nginx || return 1
fi

# Debian 12 has Node 18, and both checkers need 22 or newer.
if ! node -e 'process.exit(parseInt(process.versions.node) >= 22 ? 0 : 1)' 2>/dev/null; then
    if ! command -v micromamba >/dev/null; then
        echo "Install Node 22 or newer, or micromamba so that this script can." >&2
        return 1
    fi
    micromamba create -q -y -p "$promptc_tools/node" -c conda-forge nodejs=24 || return 1
    hash -r
fi

if [ ! -x "$promptc_checkers/node_modules/.bin/conformance" ]; then
    mkdir -p "$promptc_checkers"
    npm install --prefix "$promptc_checkers" --loglevel=error --no-package-lock --no-audit --no-fund --ignore-scripts \
        "@modelcontextprotocol/conformance@$promptc_conformance" \
        "@modelcontextprotocol/inspector@$promptc_inspector" || return 1
fi
