middleware:
  - files:
      mounts:
        /out: {folder: $TEST_FOLDERS/out, writable: true, policy: allow}
