packages:
  - packages/*
  - apps/*
  - examples

# Each of these ships its binaries in its package, so no install script has to run.
allowBuilds:
  esbuild: false
  koffi: false
  node-pty: false
  pnpm: false
