name: respire-conform
description: Stop a Respire plugin's release when it would not work in its host.
inputs:
  plugin:
    description: The plugin's folder, `npm pack` tarball or zip. For several plugins, give a glob or one on each line.
    default: .
  host:
    description: The host to judge it for. Left out, it is the `host` in the plugin's respire-conform.toml, or the only one that fits.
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
    description: The name of the uploaded HTML report. Left out, each use in a workflow run gets a name of its own.
    default: ""
runs:
  using: composite
  steps:
    - id: release
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh" download >> "$GITHUB_OUTPUT"
      env:
        # An action that is used by its local path has no repository, and so no releases.
        GATE_RELEASES: ${{ github.action_repository && format('{0}/{1}/releases/download', github.server_url, github.action_repository) }}
    - id: restored
      if: steps.release.outputs.found == 'false'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/respire-conform/bin
        key: ${{ steps.release.outputs.key }}
    - if: steps.release.outputs.found == 'false'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh" build
    # Saved here and not after the job, so that a red gate keeps its build too.
    - if: steps.release.outputs.found == 'false' && steps.restored.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/respire-conform/bin
        key: ${{ steps.release.outputs.key }}
    - id: gate
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/gate.sh"
      env:
        GATE_PLUGIN: ${{ inputs.plugin }}
        GATE_HOST: ${{ inputs.host }}
        GATE_STRICT: ${{ inputs.strict }}
        GATE_CONFIG: ${{ inputs.config }}
        GATE_SCENARIOS: ${{ inputs.scenarios }}
    - if: ${{ !cancelled() && steps.gate.outputs.report-name }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.report-name || steps.gate.outputs.report-name }}
        path: ${{ runner.temp }}/respire-conform/report.html
        if-no-files-found: ignore
