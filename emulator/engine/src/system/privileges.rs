//! `has_*_privilege`, and access control lists as values.

use emulator_syntax::quote_identifier;
use emulator_types::{Result, Type, Value, bail, error, memory};

use super::names::oid_argument;
use super::{Inspector, array, builtins};
use crate::catalog::{Acl, AclKind, Catalog, Oid, PUBLIC, Privileges, Relation};
use crate::ddl::object::resolve;

/// A list as an `aclitem[]`, or NULL where nothing has been granted or revoked.
pub(super) fn acl_array(catalog: &Catalog, acl: &Acl, owner: Oid) -> Value {
    let Some(items) = &acl.0 else {
        return Value::Null;
    };
    let name = |role| {
        if role == PUBLIC {
            "".into()
        } else {
            quote_identifier(catalog.role_name(role))
        }
    };
    let texts = items.iter().map(|item| {
        let held = Privileges::EACH
            .iter()
            .filter(|(privilege, ..)| item.privileges.contains(*privilege));
        let letters = held.flat_map(|(privilege, _, letter)| {
            [
                Some(*letter),
                item.grantable.contains(*privilege).then_some('*'),
            ]
        });
        format!(
            "{}={}/{}",
            name(item.grantee),
            letters.flatten().collect::<String>(),
            name(item.grantor.unwrap_or(owner))
        )
    });
    array(Type::ACLITEM, texts)
}

/// `acldefault`.
pub(super) fn default_acl(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let kind = match args[0].text()? {
        "r" => AclKind::Table,
        "c" => AclKind::Column,
        "s" => AclKind::Sequence,
        "f" => AclKind::Function,
        "T" | "l" => AclKind::Type,
        "n" => AclKind::Schema,
        "d" => AclKind::Database,
        other => bail!(
            INTERNAL_ERROR,
            "unrecognized object type abbreviation: {other}"
        ),
    };
    let owner = args[1].int()? as Oid;
    Ok(acl_array(
        session.catalog(),
        &Acl(Some(kind.initial_items(owner))),
        owner,
    ))
}

/// `aclexplode`.
pub(super) fn explode(session: &mut dyn Inspector, args: &[Value]) -> Result<Vec<Vec<Value>>> {
    let role = |name: &str| {
        if name.is_empty() {
            Ok(PUBLIC)
        } else {
            super::reg_oid(session, Type::REGROLE, name)
        }
    };
    let mut rows = Vec::new();
    for item in &args[0].array()?.values {
        let parts = item
            .text()?
            .split_once('=')
            .and_then(|(grantee, rest)| Some((grantee, rest.split_once('/')?)));
        let Some((grantee, (letters, grantor))) = parts else {
            bail!(
                INVALID_TEXT_REPRESENTATION,
                "an aclitem must be grantee=privileges/grantor"
            );
        };
        for (_, keyword, letter) in Privileges::EACH
            .into_iter()
            .filter(|(.., letter)| letters.contains(*letter))
        {
            rows.push(vec![
                role(grantor)?.into(),
                role(grantee)?.into(),
                keyword.into(),
                letters.contains(&format!("{letter}*")).into(),
            ]);
        }
    }
    Ok(rows)
}

/// The arguments of a `has_*_privilege` call: an optional role, the object, and the privileges.
struct Question<'a> {
    role: Oid,
    object: &'a [Value],
    /// Any of which will do. Each is with whether it is asked `WITH GRANT OPTION`.
    keywords: Vec<(String, bool)>,
}

impl<'a> Question<'a> {
    /// `object_parts` arguments name the object.
    fn new(session: &dyn Inspector, args: &'a [Value], object_parts: usize) -> Result<Self> {
        let (role, rest) = args.split_at(args.len() - object_parts - 1);
        let role = match role {
            [] => session.current_role(),
            [role, ..] => match role.as_text() {
                Some("public") => PUBLIC,
                Some(name) => resolve::role_named(session, name)?,
                None => role.int()? as Oid,
            },
        };
        let keyword = |text: &str| {
            let text = text.trim().to_uppercase();
            let bare = text
                .trim_end_matches(" WITH GRANT OPTION")
                .trim_end_matches(" WITH ADMIN OPTION");
            Ok((bare.to_owned(), bare.len() < text.len()))
        };
        Ok(Question {
            role,
            object: &rest[..object_parts],
            keywords: memory::collect(rest[object_parts].text()?.split(',').map(keyword))?,
        })
    }

    /// Answers for an object with this list. `holds` says whether the role has one privilege.
    fn answer(
        &self,
        catalog: &Catalog,
        (kind, owner, acl): (AclKind, Oid, &Acl),
        holds: impl Fn(Privileges) -> bool,
    ) -> Result<Value> {
        let mut granted = false;
        // No one has `RULE`, which is still a word for tables.
        let asked = self
            .keywords
            .iter()
            .filter(|it| kind != AclKind::Table || it.0 != "RULE");
        for (keyword, with_option) in asked {
            let privilege =
                Privileges::named(keyword).filter(|privilege| kind.all().contains(*privilege));
            let privilege = privilege.ok_or_else(|| unrecognized(keyword))?;
            granted |= if *with_option {
                catalog
                    .grantable(self.role, kind, owner, acl)
                    .contains(privilege)
            } else {
                holds(privilege)
            };
        }
        Ok(granted.into())
    }

    fn answer_from_list(&self, catalog: &Catalog, list: (AclKind, Oid, &Acl)) -> Result<Value> {
        self.answer(catalog, list, |privilege| {
            catalog
                .privileges(self.role, list.0, list.1, list.2)
                .contains(privilege)
        })
    }

    /// Answers for the relation that the first argument names, or NULL if its identifier is unknown.
    fn about_relation(
        &self,
        session: &dyn Inspector,
        kind: AclKind,
        holds: impl Fn(&Relation, Privileges) -> bool,
    ) -> Result<Value> {
        let catalog = session.catalog();
        let Some(relation) =
            catalog.relation(oid_argument(session, Type::REGCLASS, &self.object[0])?)
        else {
            return Ok(Value::Null);
        };
        if kind == AclKind::Sequence && relation.sequence.is_none() {
            bail!(WRONG_OBJECT_TYPE, "\"{}\" is not a sequence", relation.name);
        }
        self.answer(
            catalog,
            (kind, relation.owner, &relation.acl),
            |privilege| holds(relation, privilege),
        )
    }
}

fn unrecognized(keyword: &str) -> emulator_types::Error {
    error!(
        INVALID_PARAMETER_VALUE,
        "unrecognized privilege type: \"{keyword}\""
    )
}

/// Nothing can be granted on a setting here, so only a superuser has these.
pub(super) fn on_parameter(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let question = Question::new(session, args, 1)?;
    let mut keywords = question.keywords.iter();
    match keywords.find(|it| !matches!(it.0.as_str(), "SET" | "ALTER SYSTEM")) {
        Some((keyword, _)) => Err(unrecognized(keyword)),
        None => Ok(session.catalog().is_superuser(question.role).into()),
    }
}

pub(super) fn on_table(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let question = Question::new(session, args, 1)?;
    question.about_relation(session, AclKind::Table, |table, wanted| {
        session
            .catalog()
            .has_table_privilege(question.role, table, wanted)
    })
}

pub(super) fn on_sequence(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let question = Question::new(session, args, 1)?;
    question.about_relation(session, AclKind::Sequence, |table, wanted| {
        session
            .catalog()
            .has_table_privilege(question.role, table, wanted)
    })
}

pub(super) fn on_any_column(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let question = Question::new(session, args, 1)?;
    question.about_relation(session, AclKind::Column, |table, wanted| {
        session
            .catalog()
            .has_any_column_privilege(question.role, table, wanted)
    })
}

pub(super) fn on_column(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let (question, catalog) = (Question::new(session, args, 2)?, session.catalog());
    let Some(table) = catalog.relation(oid_argument(session, Type::REGCLASS, &question.object[0])?)
    else {
        return Ok(Value::Null);
    };
    let at = match question.object[1].as_int() {
        Some(number) => table
            .live_columns()
            .map(|(at, _)| at)
            .find(|at| *at as i64 + 1 == number),
        None => Some(resolve::column(table, question.object[1].text()?)?),
    };
    let Some(at) = at else { return Ok(Value::Null) };
    question.about_relation(session, AclKind::Column, |table, wanted| {
        catalog.has_column_privilege(question.role, table, at, wanted)
    })
}

pub(super) fn on_function(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let (question, catalog) = (Question::new(session, args, 1)?, session.catalog());
    let function = builtins::find(
        catalog,
        oid_argument(session, Type::REGPROCEDURE, &question.object[0])?,
    );
    function.map_or(Ok(Value::Null), |function| {
        question.answer_from_list(catalog, (AclKind::Function, function.owner, &function.acl))
    })
}

pub(super) fn on_type(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let (question, catalog) = (Question::new(session, args, 1)?, session.catalog());
    match catalog.type_acl(Type(oid_argument(
        session,
        Type::REGTYPE,
        &question.object[0],
    )?)) {
        Some((owner, acl)) => question.answer_from_list(catalog, (AclKind::Type, owner, acl)),
        None => question.answer_from_list(
            catalog,
            (AclKind::Type, crate::catalog::SUPERUSER, &Acl::default()),
        ),
    }
}

pub(super) fn on_schema(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let (question, catalog) = (Question::new(session, args, 1)?, session.catalog());
    let schema = match question.object[0].as_text() {
        Some(name) => Some(resolve::schema(session, name)?),
        None => catalog.schema(question.object[0].int()? as Oid).cloned(),
    };
    let Some(schema) = schema else {
        return Ok(Value::Null);
    };
    question.answer(
        catalog,
        (AclKind::Schema, schema.owner, &schema.acl),
        |wanted| catalog.has_schema_privilege(question.role, &schema, wanted),
    )
}

pub(super) fn on_database(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let (question, catalog) = (Question::new(session, args, 1)?, session.catalog());
    let (own, others) = (catalog.database(), session.databases());
    let database = match question.object[0]
        .as_text()
        .filter(|name| *name != own.name)
    {
        None => own,
        Some("template0" | "template1") => {
            let list = (
                AclKind::Database,
                crate::catalog::SUPERUSER,
                &Acl::default(),
            );
            return question.answer_from_list(catalog, list);
        }
        Some(name) => (others.iter().find(|it| it.name == name))
            .ok_or_else(|| error!(INVALID_CATALOG_NAME, "database \"{name}\" does not exist"))?,
    };
    question.answer_from_list(catalog, (AclKind::Database, database.owner, &database.acl))
}

/// `pg_has_role`.
pub(super) fn on_role(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let (question, catalog) = (Question::new(session, args, 1)?, session.catalog());
    let (member, role) = match question.object[0].as_text() {
        Some(name) => (question.role, resolve::role_named(session, name)?),
        None => (question.role, question.object[0].int()? as Oid),
    };
    let mut granted = false;
    for (keyword, with_option) in &question.keywords {
        granted |= match keyword.as_str() {
            _ if *with_option => catalog.is_superuser(member) || catalog.administers(member, role),
            "USAGE" => catalog.has_privileges_of(member, role),
            "MEMBER" => catalog.is_member_of(member, role),
            "SET" => catalog.can_set_role(member, role),
            _ => return Err(unrecognized(keyword)),
        };
    }
    Ok(granted.into())
}

/// `row_security_active`.
pub(super) fn row_security_active(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let (catalog, oid) = (
        session.catalog(),
        oid_argument(session, Type::REGCLASS, &args[0])?,
    );
    Ok(catalog
        .relation(oid)
        .is_some_and(|table| !catalog.bypasses_row_security(session.current_role(), table))
        .into())
}
