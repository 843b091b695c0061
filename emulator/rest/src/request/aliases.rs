//! Which embedded resource a filter, order or limit means. Naming one by its table while it has an
//! alias is deprecated, and `url_use_legacy_target_names` can forbid it.

use super::tree::{Embed, Item, Path, Selection};
use crate::error::{RestError, Result};
use crate::schema::Settings;

impl Embed {
    /// Whether a step of a parameter's path names this resource.
    pub fn answers_to(&self, step: &str, settings: &Settings) -> bool {
        self.label() == step || settings.legacy_target_names && self.name == step
    }
}

fn paths(selection: &Selection) -> impl Iterator<Item = &Path> {
    (selection.conditions.iter().map(|(path, _)| path))
        .chain(selection.orders.iter().map(|(path, _)| path))
        .chain(selection.windows.iter().map(|(path, _)| path))
}

pub fn embeds(items: &[Item]) -> impl Iterator<Item = &Embed> {
    items.iter().filter_map(|item| match item {
        Item::Embed(embed) => Some(embed),
        _ => None,
    })
}

/// Follows every path, and gives the resources that one names by table despite an alias.
pub fn check<'a>(selection: &'a Selection, settings: &Settings) -> Result<Vec<&'a Embed>> {
    let mut by_table: Vec<&Embed> = Vec::new();
    for path in paths(selection) {
        let mut items = &selection.items[..];
        for step in path {
            let Some(embed) = embeds(items).find(|embed| embed.answers_to(step, settings)) else {
                let aliased = embeds(items).find(|embed| embed.name == *step);
                return Err(match aliased {
                    Some(embed) => RestError::Aliased(step.clone(), embed.label().into()),
                    None => RestError::NotEmbedded(step.clone()),
                });
            };
            if embed.label() != step && !by_table.contains(&embed) {
                by_table.push(embed);
            }
            items = &embed.items;
        }
    }
    Ok(by_table)
}

/// The text of the `Warning` header, if the request earns one.
pub fn deprecation(selection: &Selection, settings: &Settings) -> Option<String> {
    let by_table = check(selection, settings)
        .ok()
        .filter(|it| !it.is_empty())?;
    let changes = (by_table.iter()).map(|embed| format!("`{}` to `{}`", embed.name, embed.label()));
    Some(format!(
        "Embedded resource was referenced by relation name even though it has an alias. This is \
         deprecated and will stop working in a future release. Update {} in query string filters, \
         orders or limits.",
        changes.collect::<Vec<_>>().join(", ")
    ))
}
