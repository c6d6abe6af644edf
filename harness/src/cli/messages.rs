//! `messages`: shows what the plugin tells the model in each situation, and saves that as approved.

use super::args::MessagesArgs;
use super::error::{CliError, Exit};
use super::invocation::Invocation;
use super::{PackageReference, check, output};
use crate::model::{MESSAGES_FILE, Rule, Verdict};
use crate::plugin::with_approved;
use crate::report::render_messages;
use crate::run::{Options, Selection};
use crate::text::{TomlFile, counted, inert};
use crate::tr;

pub fn messages(args: &MessagesArgs, reference: PackageReference) -> Result<Exit, CliError> {
    if args.target.live {
        return Err(CliError::Usage(
            "`messages` does not take --live: a real host joins the texts of hooks".to_owned(),
        ));
    }
    let scenarios = check::scenarios(&args.scenarios)?;
    let selection = Selection::new(&[Rule::MessagesApproved.id().to_owned()], &[], &scenarios)?;
    let mut invocation = Invocation::prepare(&args.target, reference, false)?;
    if selection.needs_config_places(&scenarios) {
        invocation.find_config_places()?;
    }
    let target = invocation.only_target()?;
    let path = target.settings_path.as_ref().map(|settings| settings.with_file_name(MESSAGES_FILE));
    if args.approve {
        let no_place = || CliError::Usage("--approve needs a plugin folder, or --config".to_owned());
        output::check_replaceable(path.as_ref().ok_or_else(no_place)?)?;
    }

    let options = Options { selection, ..invocation.options() };
    let results = check::run(&invocation, target, &scenarios, &args.scenarios, &options)?;
    let is_obstacle =
        |rule, verdict| verdict == Verdict::Error || (rule == Rule::PackageLoads && verdict == Verdict::Fail);
    let obstacle = results.findings.iter().find(|finding| is_obstacle(finding.rule, finding.verdict));
    if obstacle.is_some() || results.messages.iter().all(|message| message.text.is_empty()) {
        let why = obstacle.map_or("the plugin told the model nothing", |finding| &finding.message);
        anstream::eprintln!("no messages: {}", inert(why));
        return Ok(Exit::NoVerdict);
    }
    output::print(&render_messages(&results.messages, &target.under_test.approved))?;
    if args.approve
        && let Some(path) = path
    {
        // The file is read again under a lock, because its author or another run may have changed it during this run.
        let unwritable = |cause| CliError::Write { path: path.clone(), cause };
        let _lock = output::lock_folder_of(&path).map_err(unwritable)?;
        let text =
            with_approved(&TomlFile::read_or_empty(&path)?, target.under_test.host.info().id, &results.messages)?;
        output::replace(&path, &text).map_err(unwritable)?;
        let saved = counted(results.messages.len(), "message");
        let done = tr!("approved {saved} in {path}", saved = saved, path = path.display());
        output::print(&format!("\n{}\n", inert(&done)))?;
    }
    Ok(Exit::Success)
}
