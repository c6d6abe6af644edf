name: respire-conform
description: Stop a Respire plugin's release when it would not work in its host.
inputs:
  plugin:
    description: The plugin's folder, `npm pack` tarball or zip.
    default: .
  host:
    description: The host to judge it for. Left out, it is the only one that fits the plugin.
    default: ""
  strict:
    description: Whether a broken SHOULD fails the job too.
    default: "false"
  config:
    description: The respire-conform.toml to use, where the plugin does not hold it.
    default: ""
  scenarios:
    description: A folder with your own scenario files.
    default: ""
  report-name:
    description: The name of the uploaded HTML report. It must differ between uses in one workflow run.
    default: respire-conform-report
runs:
  using: composite
  steps:
    - id: sources
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/gate.sh" key >> "$GITHUB_OUTPUT"
    - id: restored
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/respire-conform/bin
        key: respire-conform-${{ runner.os }}-${{ runner.arch }}-${{ steps.sources.outputs.key }}
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/gate.sh" build
    # Saved here and not after the job, so that a red gate keeps its build too.
    - if: steps.restored.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/respire-conform/bin
        key: ${{ steps.restored.outputs.cache-primary-key }}
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/gate.sh" run
      env:
        GATE_PLUGIN: ${{ inputs.plugin }}
        GATE_HOST: ${{ inputs.host }}
        GATE_STRICT: ${{ inputs.strict }}
        GATE_CONFIG: ${{ inputs.config }}
        GATE_SCENARIOS: ${{ inputs.scenarios }}
    - if: ${{ !cancelled() }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.report-name }}
        path: ${{ runner.temp }}/respire-conform/report.html
        if-no-files-found: ignore
