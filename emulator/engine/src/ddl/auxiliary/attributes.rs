//! Reading the `name = value` lists of these statements. Of two with one name, the last counts.

use emulator_syntax::ast::{Attribute, AttributeValue, QualifiedName, TypeName};
use emulator_types::{Result, Type, bail, error};

use crate::bind::resolve_type;
use crate::ddl::Editor;
use crate::outcome::Severity;

#[derive(Clone, Copy)]
pub struct Attributes<'a>(pub &'a [Attribute]);

fn value(attribute: &Attribute) -> Result<&AttributeValue> {
    let missing = || error!(SYNTAX_ERROR, "{} requires a parameter", attribute.name);
    attribute.value.as_ref().ok_or_else(missing)
}

/// Its value, whatever form that has.
pub fn text_of(attribute: &Attribute) -> Result<String> {
    Ok(match value(attribute)? {
        AttributeValue::Name(name) => name.name.to_string(),
        AttributeValue::Text(text) | AttributeValue::Number(text) => text.clone(),
    })
}

impl<'a> Attributes<'a> {
    /// `names` has the attribute's spellings, with spaces between them.
    pub fn get(self, names: &str) -> Option<&'a Attribute> {
        self.0
            .iter()
            .rfind(|it| names.split(' ').any(|name| name == it.name))
    }

    /// Those that have none of these names.
    pub fn others(self, known: &'a str) -> impl Iterator<Item = &'a Attribute> {
        self.0
            .iter()
            .filter(move |it| known.split_whitespace().all(|name| name != it.name))
    }

    /// Postgres only warns of an unknown attribute of an aggregate or an operator.
    pub fn warn_of_others(self, session: &mut dyn Editor, noun: &str, known: &'a str) {
        for Attribute { name, .. } in self.others(known) {
            session.notice(
                Severity::Warning,
                error!(SYNTAX_ERROR, "{noun} attribute \"{name}\" not recognized"),
            );
        }
    }

    pub fn text(self, names: &str) -> Result<Option<String>> {
        self.get(names).map(text_of).transpose()
    }

    fn type_name(self, names: &str) -> Result<Option<TypeName>> {
        let Some(attribute) = self.get(names) else {
            return Ok(None);
        };
        Ok(Some(match value(attribute)? {
            AttributeValue::Name(name) => name.clone(),
            AttributeValue::Text(text) => QualifiedName::bare(text).into(),
            AttributeValue::Number(_) => bail!(
                SYNTAX_ERROR,
                "argument of {} must be a name",
                attribute.name
            ),
        }))
    }

    pub fn name(self, names: &str) -> Result<Option<QualifiedName>> {
        Ok(self.type_name(names)?.map(|it| it.name))
    }

    pub fn ty(self, session: &dyn Editor, names: &str) -> Result<Option<Type>> {
        let resolve = |name| Ok(resolve_type(session, &name)?.0);
        self.type_name(names)?.map(resolve).transpose()
    }

    pub fn flag(self, name: &str) -> Result<Option<bool>> {
        let Some(attribute) = self.get(name) else {
            return Ok(None);
        };
        if attribute.value.is_none() {
            return Ok(Some(true));
        }
        match text_of(attribute)?.to_lowercase().as_str() {
            "true" | "on" | "1" => Ok(Some(true)),
            "false" | "off" | "0" => Ok(Some(false)),
            _ => bail!(SYNTAX_ERROR, "{name} requires a Boolean value"),
        }
    }

    /// Zero if it is not there.
    pub fn integer(self, name: &str) -> Result<i32> {
        match self.get(name).map(|it| &it.value) {
            None => Ok(0),
            Some(Some(AttributeValue::Number(text))) if let Ok(number) = text.parse() => Ok(number),
            _ => bail!(SYNTAX_ERROR, "{name} requires an integer value"),
        }
    }
}
