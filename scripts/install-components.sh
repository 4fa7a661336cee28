#!/usr/bin/env bash
# Installs what `npm run test:components` starts: PostgreSQL with pgvector, SeaweedFS for S3, and the Node 22 that the
# MCP conformance suite needs. They go to PURSER_COMPONENTS_DIR, or else to .components in the checkout.
set -euo pipefail
command -v micromamba >/dev/null || { echo 'This needs micromamba: https://mamba.readthedocs.io' >&2; exit 1; }
folder="${PURSER_COMPONENTS_DIR:-$(cd "$(dirname "$0")/.." && pwd)/.components}"
micromamba create --quiet --yes --prefix "$folder" --channel conda-forge postgresql pgvector seaweedfs 'nodejs=22'
