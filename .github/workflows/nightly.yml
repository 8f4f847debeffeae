name: nightly

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:
    inputs:
      time:
        description: How long each engine runs, up to 5h
        default: 2h

permissions:
  contents: read

# Two runs at once would each save a corpus that lacks the other's tapes.
concurrency: nightly

env:
  TARGET: sim
  TIME: ${{ inputs.time || '2h' }}

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Build and install
        run: |
          make packages-engines
          make install PREFIX="$PWD/tool"
          tar -czf tool.tar.gz tool
      # An artifact keeps neither links nor modes, so it holds an archive.
      - uses: actions/upload-artifact@v4
        with:
          name: tool
          path: tool.tar.gz
          retention-days: 7
      - name: Replay the regression cases
        run: >-
          tool/bin/opsieve replay corpus --target "$TARGET" --strict --jobs "$(nproc)"
          --known corpus/known.txt --junit regression.xml
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: regression
          path: regression.xml

  fuzz:
    needs: build
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        engine: [random, libfuzzer, afl]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: tool
      - name: Unpack the tool
        run: tar -xzf tool.tar.gz
      - name: Install AFL++
        if: matrix.engine == 'afl'
        run: make packages-engines
      # A cache cannot be changed, so each run saves a new one and starts from the latest.
      - uses: actions/cache/restore@v4
        with:
          path: kept
          key: corpus-${{ matrix.engine }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: corpus-${{ matrix.engine }}-
      # Findings fail the report's job, once they are merged.
      - name: Fuzz
        env:
          ENGINE: ${{ matrix.engine }}
        run: >-
          tool/bin/opsieve fuzz --target "$TARGET" --engine "$ENGINE" --time "$TIME"
          --jobs "$(nproc)" --corpus kept --known corpus/known.txt --out night || [ $? = 1 ]
      # So that a finding that is listed later can be told to be fixed.
      - name: Keep the findings with the corpus
        if: always()
        run: |
          mkdir -p kept/findings
          for finding in night/findings/*/; do
            if [ -d "$finding" ]; then
              rm -rf "kept/findings/$(basename "$finding")"
              cp -r "$finding" kept/findings/
            fi
          done
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: kept
          key: corpus-${{ matrix.engine }}-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: campaign-${{ matrix.engine }}
          path: night
          overwrite: true
          retention-days: 7

  report:
    needs: [build, fuzz]
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: artifacts
      - name: Merge
        shell: bash
        run: |
          tar -xzf artifacts/tool/tool.tar.gz
          tool/bin/opsieve report artifacts/campaign-* --known corpus/known.txt --out report |
            sed 's/^/    /' | tee -a "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report
          overwrite: true
