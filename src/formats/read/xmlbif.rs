//! XMLBIF 0.3.

use itertools::Itertools;

use super::builder::Builder;
use super::rows::Numbers;
use super::scan::Word;
use super::xml::{self, Element};
use super::{malformed, unsupported, unsupported_node};
use crate::diagnostic::Fallible;
use crate::phrase::excerpt;
use crate::source::FileId;

pub fn read(file: FileId, text: &str, builder: &mut Builder) -> Fallible<()> {
    let document = xml::parse(file, text)?;
    let network = network(Element::root(file, &document))?;
    for element in network.all("VARIABLE") {
        let outcome = variable(element, builder);
        builder.carry_on(outcome)?;
    }
    if builder.has_errors() {
        return Ok(());
    }
    xml::with_numbers(network.all("DEFINITION"), "TABLE").into_iter().try_for_each(|(element, table)| {
        let outcome = definition(element, table, builder);
        builder.carry_on(outcome)
    })
}

/// Other schemas share the root's name, and some order their tables differently.
fn network(root: Element) -> Fallible<Element> {
    const HELP: &str = "export the network again as XMLBIF 0.3, or as BIF, NET or XDSL";
    if !root.is("BIF") {
        let message = format!("the file is not XMLBIF: its root is `<{}>`, not `<BIF>`", root.tag());
        return Err(malformed(root.span(), message)
            .maybe_help(root.is("smile").then(|| "name it `.xdsl`".into()))
            .into());
    }
    if let Some(version) = root.attribute("VERSION").filter(|version| version.text != "0.3") {
        let message = format!("XMLBIF version `{}` is another schema than 0.3", excerpt(&version.text));
        return unsupported(version.span, message, HELP);
    }
    let network = root.only("NETWORK")?;
    match network.children().find(|child| child.is("PROBABILITY") || child.is("VARIABLES")) {
        Some(other) => {
            unsupported(other.span(), format!("`<{}>` is from another schema than XMLBIF 0.3", other.tag()), HELP)
        }
        None => Ok(network),
    }
}

fn variable(element: Element, builder: &mut Builder) -> Fallible<()> {
    let name = element.only("NAME")?.word();
    if let Some(kind) = element.attribute("TYPE").filter(|kind| !kind.is("nature") && !kind.is("chance")) {
        return unsupported_node(&name, &kind.text);
    }
    let mut label = None;
    for property in element.all("PROPERTY").map(Element::word) {
        match property.key_and_value() {
            (key, value) if key.is("description") || key.is("label") => label = Some(value),
            (key, value) if key.is("observed") => builder.evidence(&name.text, value.span),
            _ => {}
        }
    }
    builder.discrete(&name, label.as_ref(), &element.all("OUTCOME").map(Element::word).collect_vec())
}

fn definition(element: Element, table: Fallible<Numbers>, builder: &mut Builder) -> Fallible<()> {
    let parents: Vec<Word> = element.all("GIVEN").map(Element::word).collect();
    let shape = builder.shape(&element.only("FOR")?.word(), &parents)?;
    builder.table(&shape, table?)
}
