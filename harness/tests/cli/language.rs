//! `--lang` and the locale. `translations.rs` tests that the translations are complete.

use std::fs;

use assert_cmd::Command;
use regex::Regex;
use textwrap::core::display_width;

use crate::support::{conform, stdout};

const DEAF_PLUGIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/deaf-plugin");

fn in_locale(locale: &str, args: &[&str]) -> Command {
    let mut command = conform(args);
    command.env_remove("LANGUAGE").env_remove("LC_ALL").env_remove("LC_MESSAGES").env("LANG", locale);
    command
}

#[test]
fn the_option_stands_anywhere_and_wins_over_the_locale() {
    let cases: [(&str, &[&str], &str); 6] = [
        ("zh_CN.UTF-8", &["list", "rules"], "宿主能够加载插件"),
        ("en_US.UTF-8", &["list", "rules"], "the host would load"),
        ("zh_CN.UTF-8", &["list", "rules", "--lang", "en"], "the host would load"),
        ("C", &["--lang", "zh", "list", "rules"], "宿主能够加载插件"),
        ("C", &["--lang=zh", "explain", "package.loads"], "修正报错信息中指出的清单字段"),
        ("C", &["try", DEAF_PLUGIN, "--prompt", "deploy pipeline", "--lang", "zh"], "对引擎的调用"),
    ];
    for (locale, args, expected) in cases {
        let text = stdout(&mut in_locale(locale, args));
        assert!(text.contains(expected), "{locale} {args:?}: {text}");
    }
}

#[test]
fn reports_for_people_are_chinese_and_those_for_programs_do_not_change() {
    let folder = tempfile::tempdir().unwrap();
    let run = |language: &str| {
        let mut command = conform(&[DEAF_PLUGIN, "--only", "recall/keywords", "--seed", "1", "--lang", language]);
        for format in ["json", "junit", "html"] {
            command.args(["--report", &format!("{format}={language}.{format}")]);
        }
        stdout(command.current_dir(&folder))
    };
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    run("en");
    let text = run("zh");

    let html = read("zh.html");
    assert!(html.contains("<html lang=\"zh\">") && read("en.html").contains("<html lang=\"en\">"));
    for expected in ["召回结果没有到达模型", "the engine got no recall", "可能的原因", "既没有询问引擎", "不合格"]
    {
        assert!(text.contains(expected) && html.contains(expected), "{expected}: {text}");
    }
    let column_of = |start: &str| {
        let line = text.lines().find(|line| line.contains(start)).unwrap();
        display_width(line.split(start).next().unwrap())
    };
    assert_eq!(column_of("提示词钩子运行了"), column_of("UserPromptSubmit: "));

    // Times and the names of sandboxes differ between any two runs.
    let varying = Regex::new(r"[\w.-]*[0-9/][\w./-]*").unwrap();
    for format in ["json", "junit"] {
        let steady = |language: &str| varying.replace_all(&read(&format!("{language}.{format}")), "").into_owned();
        assert_eq!(steady("zh"), steady("en"));
    }
}
