//! The fields of a selection set, after `@skip`, `@include`, fragments and merging.

use emulator_types::Jsonb;
use foldhash::HashMap;
use graphql_parser::query::{Directive, Field, Selection};

use super::fragments::is_on;
use super::{Literal, Request, SelectionSet};
use crate::failure::{Result, refuse};

/// One member of an object in the response.
pub struct Selected<'d, 'q> {
    /// Its alias, or else its name.
    pub key: &'q str,
    pub name: &'q str,
    pub(super) arguments: &'d [(&'q str, Literal<'q>)],
    /// One for each time that it was written.
    sets: Vec<&'d SelectionSet<'q>>,
}

impl Selected<'_, '_> {
    pub fn is_typename(&self) -> bool {
        self.name == "__typename"
    }

    pub fn argument_names(&self) -> impl Iterator<Item = &str> {
        self.arguments.iter().map(|(name, _)| *name)
    }
}

impl<'d, 'q> Request<'d, 'q> {
    pub fn root_fields(&self, type_name: &str) -> Result<Vec<Selected<'d, 'q>>> {
        self.merged(&[self.root], type_name)
    }

    /// What is selected of a field whose value has this type.
    pub fn fields(
        &self,
        parent: &Selected<'d, 'q>,
        type_name: &str,
    ) -> Result<Vec<Selected<'d, 'q>>> {
        self.merged(&parent.sets, type_name)
    }

    fn merged(
        &self,
        sets: &[&'d SelectionSet<'q>],
        type_name: &str,
    ) -> Result<Vec<Selected<'d, 'q>>> {
        let mut written = Vec::new();
        for set in sets {
            self.collect(set, type_name, &mut written)?;
        }
        let (mut merged, mut places) = (Vec::new(), HashMap::default());
        for field in written {
            let (key, name) = (field.alias.unwrap_or(field.name), field.name);
            self.budget.count_text(key)?;
            let place = *places.entry(key).or_insert(merged.len());
            let Some(first): Option<&mut Selected> = merged.get_mut(place) else {
                merged.push(Selected {
                    key,
                    name,
                    arguments: &field.arguments,
                    sets: vec![&field.selection_set],
                });
                continue;
            };
            if first.name != name {
                refuse!("Fields `{name}` and `{}` are different", first.name);
            }
            if by_name(first.arguments) != by_name(&field.arguments) {
                refuse!("Two fields named `{name}` have different arguments");
            }
            first.sets.push(&field.selection_set);
        }
        Ok(merged)
    }

    fn collect(
        &self,
        set: &'d SelectionSet<'q>,
        type_name: &str,
        fields: &mut Vec<&'d Field<'q, &'q str>>,
    ) -> Result<()> {
        for selection in &set.items {
            self.budget.count_selection()?;
            match selection {
                Selection::Field(it) if self.includes(&it.directives)? => fields.push(it),
                Selection::FragmentSpread(it) if self.includes(&it.directives)? => {
                    let set = self.fragments.find(it.fragment_name, type_name)?;
                    self.collect(set, type_name, fields)?;
                }
                Selection::InlineFragment(it)
                    if self.includes(&it.directives)?
                        && it.type_condition.iter().all(|on| is_on(on, type_name)) =>
                {
                    self.collect(&it.selection_set, type_name, fields)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// As in pg_graphql, a variable's default does not count here.
    fn includes(&self, directives: &[Directive<'q, &'q str>]) -> Result<bool> {
        for Directive {
            name, arguments, ..
        } in directives
        {
            self.budget.count_values(1)?;
            let wanted = match *name {
                "include" => true,
                "skip" => false,
                _ => refuse!("Unknown directive {name}"),
            };
            let given = match &arguments[..] {
                [("if", Literal::Boolean(given))] => *given,
                [("if", Literal::Variable(variable))] => match self.variables.get(variable) {
                    Some(Jsonb::Bool(given)) => *given,
                    _ => refuse!("Value for \"if\" in @{name} directive is required"),
                },
                [("if", _)] => wanted,
                [(other, _)] => refuse!("Unknown argument to @{name}: {other}"),
                _ => refuse!("Incorrect arguments to directive @{name}"),
            };
            if given != wanted {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn by_name<'d, 'q>(arguments: &'d [(&'q str, Literal<'q>)]) -> HashMap<&'q str, &'d Literal<'q>> {
    arguments.iter().map(|(name, it)| (*name, it)).collect()
}
