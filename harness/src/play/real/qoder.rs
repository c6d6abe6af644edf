//! The real Qoder CLI. A turn needs an account, so only its loader is run.

use std::path::Path;

use serde_json::{Value, json};

use super::{ProbeLayout, Program, RealLoader, output_of};
use crate::host::Launch;
use crate::host::qoder::load::Qoder;
use crate::model::Event;
use crate::play::PlayError;
use crate::sandbox::Sandbox;

impl RealLoader for Qoder {
    fn program(&self) -> Program {
        Program {
            name: "qodercli",
            install_command: "npm install --global @qoder-ai/qodercli",
            offline_env: &[("DO_NOT_TRACK", "1")],
        }
    }

    fn probe_layout(&self) -> ProbeLayout {
        ProbeLayout {
            manifest_file: ".qoder-plugin/plugin.json",
            manifest: json!({}),
            files: &[],
            inline_hooks: false,
            faults_stay_local: true,
        }
    }

    fn declared_hooks(
        &self,
        program: &Path,
        folder: &Path,
        sandbox: &Sandbox,
    ) -> Result<Option<Vec<Event>>, PlayError> {
        let settings = json!({
            "general": {"enableAutoUpdate": false},
            "privacy": {"usageStatisticsEnabled": false},
            "telemetry": {"enabled": false},
        });
        sandbox.write(&sandbox.home.join(".qoder/settings.json"), &settings.to_string())?;
        let ask = |command: &str| {
            let argv = [&program.display().to_string(), "plugins", command, "--json", &folder.display().to_string()];
            let mut launch =
                Launch { argv: argv.map(str::to_owned).into(), cwd: sandbox.project.clone(), env: sandbox.env() };
            RealLoader::program(self).add_offline_env(&mut launch.env);
            let output = output_of(&launch)?;
            serde_json::from_slice::<Value>(&output.stdout)
                .map_err(|cause| PlayError::Host(format!("`plugins {command}` printed no JSON: {cause}")))
        };
        if ask("install")?["ok"] != true {
            return Ok(None);
        }
        let validation = ask("validate")?;
        let listed = validation["report"]["resources"]["hooks"].as_array();
        let listed = listed.ok_or_else(|| PlayError::Host("`plugins validate` lists no hooks".to_owned()))?;
        let commands = listed.iter().filter(|hook| hook["type"] == "command");
        Ok(Some(commands.filter_map(|hook| Event::named(hook["event"].as_str()?)).collect()))
    }
}
