//! A document's fragments, known to have no cycle.

use foldhash::HashMap;
use graphql_parser::query::{Definition, FragmentDefinition, Selection, TypeCondition};

use super::{Document, SelectionSet};
use crate::failure::{Result, refuse};

/// pg_graphql counts a level for each selection set inside a fragment, and one for each fragment.
const DEEPEST: usize = 50;

/// Fragments on different types may share a name.
pub struct Fragments<'d, 'q>(HashMap<&'q str, Vec<&'d FragmentDefinition<'q, &'q str>>>);

/// The levels of each fragment that was measured, or `None` while it is being measured.
type Heights<'q> = HashMap<&'q str, Option<usize>>;

impl<'d, 'q> Fragments<'d, 'q> {
    pub fn of(document: &'d Document<'q>) -> Result<Self> {
        let definitions = document.definitions.iter().filter_map(|it| match it {
            Definition::Fragment(fragment) => Some(fragment),
            Definition::Operation(_) => None,
        });
        let mut fragments = Self(HashMap::default());
        for fragment in definitions.clone() {
            fragments.0.entry(fragment.name).or_default().push(fragment);
        }
        let mut heights = Heights::default();
        for fragment in definitions {
            fragments.height(fragment.name, 0, &mut heights)?;
        }
        Ok(fragments)
    }

    /// pg_graphql takes a fragment only on the very type that it names, and not on `Node`.
    pub fn find(&self, name: &str, type_name: &str) -> Result<&'d SelectionSet<'q>> {
        let mut named = self.0.get(name).into_iter().flatten();
        match named.find(|it| is_on(&it.type_condition, type_name)) {
            Some(fragment) => Ok(&fragment.selection_set),
            None => refuse!("no fragment named {name} on type {type_name}"),
        }
    }

    fn height(&self, name: &'q str, above: usize, heights: &mut Heights<'q>) -> Result<usize> {
        let Some(named) = self.0.get(name) else {
            return Ok(0);
        };
        check_depth(above + 1)?;
        let height = match heights.insert(name, None) {
            Some(Some(height)) => height,
            Some(None) => refuse!("Found a cycle between fragments"),
            None => named.iter().try_fold(0, |most, it| -> Result<_> {
                Ok(most.max(1 + self.set_height(&it.selection_set, above + 1, heights)?))
            })?,
        };
        heights.insert(name, Some(height));
        check_depth(above + height)?;
        Ok(height)
    }

    fn set_height(
        &self,
        set: &SelectionSet<'q>,
        above: usize,
        heights: &mut Heights<'q>,
    ) -> Result<usize> {
        let depth = above + 1;
        check_depth(depth)?;
        let mut most = 0;
        for selection in &set.items {
            most = most.max(match selection {
                Selection::Field(it) => self.set_height(&it.selection_set, depth, heights)?,
                Selection::InlineFragment(it) => {
                    self.set_height(&it.selection_set, depth, heights)?
                }
                Selection::FragmentSpread(it) => self.height(it.fragment_name, depth, heights)?,
            });
        }
        Ok(1 + most)
    }
}

pub fn is_on<'q>(TypeCondition::On(name): &TypeCondition<'q, &'q str>, type_name: &str) -> bool {
    *name == type_name
}

fn check_depth(depth: usize) -> Result<()> {
    if depth > DEEPEST {
        refuse!("Fragment cycle depth is greater than {DEEPEST}");
    }
    Ok(())
}
