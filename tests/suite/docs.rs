//! The code blocks of the README and `docs/` are run, each page in a folder of its own that has `examples/` in it.
//!
//! - A `bn` block has to run cleanly. After the language, `continued` runs it after the block before it, `error` expects
//!   it to fail, and a name such as `storm.bn` saves it for later commands.
//! - A block in any other language is only saved, if a name follows the language.
//! - In a `console` block each `$ ` line is run, and has to print the lines below it. `...` stands for any lines.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::harness::{Folder, check_each, files};

#[test]
fn docs_are_true() {
    let pages = ["README.md", "docs"].map(|place| files(place, |name| name.ends_with(".md"))).concat();
    check_each(pages, |path| {
        let page = std::fs::read_to_string(path).unwrap();
        let mut reader = Reader { folder: Folder::new(), script: String::new() };
        let faults = blocks(&page).into_iter().filter_map(|block| {
            reader.follow(&block).err().map(|fault| format!("the block at line {}: {fault}\n", block.line))
        });
        Some(faults.collect::<String>()).filter(|faults| !faults.is_empty()).map_or(Ok(()), Err)
    });
}

struct Block {
    line: usize,
    /// What follows the opening fence.
    info: String,
    code: String,
}

fn blocks(page: &str) -> Vec<Block> {
    let mut events = Parser::new(page).into_offset_iter();
    let mut blocks = Vec::new();
    while let Some((event, range)) = events.next() {
        if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) = event {
            let text = |(event, _)| if let Event::Text(text) = event { Some(text.into_string()) } else { None };
            let code = events.by_ref().map_while(text).collect();
            blocks.push(Block { line: page[..range.start].matches('\n').count() + 1, info: info.into_string(), code });
        }
    }
    blocks
}

struct Reader {
    folder: Folder,
    /// The last `bn` block that ran cleanly, with those that it continues.
    script: String,
}

impl Reader {
    fn follow(&mut self, block: &Block) -> Result<(), String> {
        let words: Vec<&str> = block.info.split_whitespace().collect();
        let name = words.iter().skip(1).copied().find(|word| word.contains('.'));
        let code = if words.contains(&"continued") { self.script.clone() + &block.code } else { block.code.clone() };
        let name = name.unwrap_or("block.bn");
        self.folder.write(name, &code);
        match words.first() {
            Some(&"bn") => {
                let outcome = self.folder.run(&format!("bnl run {name}"));
                match (words.contains(&"error"), outcome.status) {
                    (false, 0) => self.script = code,
                    (true, 1 | 2) => {}
                    (_, status) => return Err(format!("exit status {status}\n{}", outcome.output)),
                }
                Ok(())
            }
            Some(&"console") => {
                format!("\n{code}").split("\n$ ").skip(1).try_for_each(|exchange| self.compare(exchange))
            }
            _ => Ok(()),
        }
    }

    fn compare(&self, exchange: &str) -> Result<(), String> {
        let (command, expected) = exchange.split_once('\n').unwrap_or((exchange, ""));
        let output = self.folder.run(command).output;
        let [expected, found] =
            [expected, &output].map(|text| text.trim_end().lines().map(str::trim_end).collect::<Vec<_>>());
        if matches(&expected, &found) { Ok(()) } else { Err(format!("the command prints\n$ {command}\n{output}")) }
    }
}

fn matches(expected: &[&str], found: &[&str]) -> bool {
    match expected.split_first() {
        None => found.is_empty(),
        Some((line, rest)) if line.trim() == "..." => (0..=found.len()).any(|skipped| matches(rest, &found[skipped..])),
        Some((line, rest)) => found.first() == Some(line) && matches(rest, &found[1..]),
    }
}
