//! `CREATE DOMAIN` and `ALTER DOMAIN`.

use emulator_syntax::ast::LockMode;
use emulator_syntax::ast::{
    self, ConstraintKind, CreateDomain, DomainChange, ObjectKind, QualifiedName,
};
use emulator_types::{Category, Error, Result, Type, Value, bail, error};

use super::user_type;
use crate::bind::{self, type_name};
use crate::catalog::{DefinitionKind, Domain, DomainCheck, Oid, TypeKind, UserType};
use crate::ddl::expression::define_default;
use crate::ddl::object::{naming, permission};
use crate::ddl::table::column::contains_type;
use crate::ddl::{Editor, skip_if};
use crate::execute::all_rows;

/// Runs `CREATE DOMAIN`.
pub fn create(session: &mut dyn Editor, statement: &CreateDomain) -> Result<()> {
    let (base, typmod) = bind::resolve_type(session, &statement.ty)?;
    if base
        .info()
        .is_some_and(|info| info.category == Category::Pseudo)
    {
        bail!(
            DATATYPE_MISMATCH,
            "\"{base}\" is not a valid base type for a domain"
        );
    }
    permission::require_on_type(session, base)?;
    let has = |wanted: fn(&ConstraintKind) -> bool| {
        statement
            .constraints
            .iter()
            .filter(|it| wanted(&it.kind))
            .count()
    };
    if has(|it| matches!(it, ConstraintKind::Default(_))) > 1 {
        bail!(SYNTAX_ERROR, "multiple default expressions");
    }
    if has(|it| *it == ConstraintKind::Null) > 0 && has(|it| *it == ConstraintKind::NotNull) > 0 {
        bail!(SYNTAX_ERROR, "conflicting NULL/NOT NULL constraints");
    }
    let inherited = session
        .catalog()
        .user_type(base)
        .and_then(|base| base.domain()?.default.clone());
    let domain = Domain {
        collation: bind::find_collation(session, statement.collation.as_ref(), base)?,
        base,
        typmod,
        not_null: false,
        not_null_name: None,
        default: inherited,
        checks: Vec::new(),
    };
    let oid = user_type::add(session, &statement.name, TypeKind::Domain(domain))?;
    statement
        .constraints
        .iter()
        .try_for_each(|constraint| add_constraint(session, oid, constraint))
}

/// Runs `ALTER DOMAIN`.
pub fn alter(session: &mut dyn Editor, name: &QualifiedName, change: &DomainChange) -> Result<()> {
    let oid = user_type::owned(session, ObjectKind::Domain, name)?.oid;
    let (ty, domain) = current(session, oid)?;
    let check = |check: &str| {
        let found = domain.checks.iter().position(|found| found.name == check);
        found.ok_or_else(|| {
            error!(
                UNDEFINED_OBJECT,
                "constraint \"{check}\" of domain \"{name}\" does not exist"
            )
        })
    };
    match change {
        DomainChange::SetDefault(source) => set_default(session, oid, source.as_ref())?,
        DomainChange::SetNotNull(true) => set_not_null(session, oid, None)?,
        DomainChange::SetNotNull(false) => edit(session, oid, drop_not_null),
        DomainChange::DropConstraint { name, .. } if ty.not_null_name().as_ref() == Some(name) => {
            edit(session, oid, drop_not_null)
        }
        DomainChange::AddConstraint(constraint) => add_constraint(session, oid, constraint)?,
        DomainChange::DropConstraint { name, if_exists } => match check(name) {
            Ok(at) => edit(session, oid, |domain| drop(domain.checks.remove(at))),
            Err(error) => skip_if(session, *if_exists, error)?,
        },
        DomainChange::ValidateConstraint(name) => {
            let at = check(name)?;
            validate_check(session, oid, &domain.checks[at])?;
            edit(session, oid, |domain| domain.checks[at].validated = true);
        }
    }
    Ok(())
}

/// Runs `ALTER DOMAIN ... RENAME CONSTRAINT`.
pub fn rename_check(session: &mut dyn Editor, oid: Oid, from: &str, to: &str) -> Result<()> {
    let (ty, domain) = current(session, oid)?;
    let Some(at) = domain.checks.iter().position(|check| check.name == from) else {
        bail!(
            UNDEFINED_OBJECT,
            "constraint \"{from}\" for domain {} does not exist",
            ty.name
        );
    };
    require_free_name(&ty, &domain, to)?;
    edit(session, oid, |domain| domain.checks[at].name = to.into());
    Ok(())
}

fn current(session: &dyn Editor, oid: Oid) -> Result<(UserType, Domain)> {
    let found = session
        .catalog()
        .user_type(Type(oid))
        .and_then(|ty| Some((UserType::clone(ty), ty.domain()?.clone())));
    found.ok_or_else(|| {
        error!(
            WRONG_OBJECT_TYPE,
            "{} is not a domain",
            type_name(session, Type(oid))
        )
    })
}

fn edit(session: &mut dyn Editor, oid: Oid, change: impl FnOnce(&mut Domain)) {
    session.catalog_mut().update(oid, |ty: &mut UserType| {
        if let TypeKind::Domain(domain) = &mut ty.kind {
            change(domain);
            domain.checks.sort_by(|a, b| a.name.cmp(&b.name));
        }
    });
}

fn require_free_name(ty: &UserType, domain: &Domain, name: &str) -> Result<()> {
    if domain.checks.iter().any(|check| check.name == name) {
        bail!(
            DUPLICATE_OBJECT,
            "constraint \"{name}\" for domain \"{}\" already exists",
            ty.name
        );
    }
    Ok(())
}

fn set_default(
    session: &mut dyn Editor,
    oid: Oid,
    source: Option<&ast::Sourced<ast::Expr>>,
) -> Result<()> {
    let (_, domain) = current(session, oid)?;
    let default = source
        .map(|source| define_default(session, source, (domain.base, domain.typmod)))
        .transpose()?;
    edit(session, oid, |domain| domain.default = default.flatten());
    Ok(())
}

fn drop_not_null(domain: &mut Domain) {
    (domain.not_null, domain.not_null_name) = (false, None);
}

fn set_not_null(session: &mut dyn Editor, oid: Oid, name: Option<String>) -> Result<()> {
    if current(session, oid)?.1.not_null {
        return Ok(());
    }
    if let Some(column) = find_stored(session, oid, |_, value| Ok(value.is_null()))? {
        bail!(NOT_NULL_VIOLATION, "{column} contains null values");
    }
    edit(session, oid, |domain| {
        (domain.not_null, domain.not_null_name) = (true, name)
    });
    Ok(())
}

fn add_constraint(session: &mut dyn Editor, oid: Oid, constraint: &ast::Constraint) -> Result<()> {
    let source = match &constraint.kind {
        ConstraintKind::Null => return Ok(()),
        ConstraintKind::NotNull => return set_not_null(session, oid, constraint.name.clone()),
        ConstraintKind::Check {
            no_inherit: true, ..
        } => bail!(
            INVALID_OBJECT_DEFINITION,
            "check constraints for domains cannot be marked NO INHERIT"
        ),
        ConstraintKind::Default(source) => return set_default(session, oid, Some(source)),
        ConstraintKind::Check { expr, .. } => expr,
        _ => {
            return Err(Error::at(
                error!(
                    SYNTAX_ERROR,
                    "this kind of constraint is not possible for domains"
                ),
                constraint.position,
            ));
        }
    };
    let (ty, domain) = current(session, oid)?;
    let is_taken = |name: &str| naming::is_constraint_name(session.catalog(), ty.schema, name);
    let name = constraint
        .name
        .clone()
        .unwrap_or_else(|| naming::choose(&ty.name, &[], "check", is_taken));
    require_free_name(&ty, &domain, &name)?;
    let expression = bind::define_expression(
        session,
        source,
        None,
        DefinitionKind::DomainCheck,
        Some((domain.base, domain.typmod)),
    )?;
    let check = DomainCheck {
        comment: None,
        oid: session.catalog_mut().allocate_oid(),
        name,
        expression,
        validated: !constraint.not_valid,
    };
    if check.validated {
        validate_check(session, oid, &check)?;
    }
    edit(session, oid, |domain| domain.checks.push(check));
    Ok(())
}

fn validate_check(session: &mut dyn Editor, domain: Oid, check: &DomainCheck) -> Result<()> {
    let breaks = |session: &mut dyn Editor, value: &Value| {
        Ok(check
            .expression
            .evaluate(session, &[std::slice::from_ref(value)])?
            .as_bool()
            == Some(false))
    };
    match find_stored(session, domain, breaks)? {
        Some(column) => bail!(
            CHECK_VIOLATION,
            "{column} contains values that violate the new constraint"
        ),
        None => Ok(()),
    }
}

/// Describes the first column of the domain that holds a value of which `test` is true.
fn find_stored(
    session: &mut dyn Editor,
    domain: Oid,
    test: impl Fn(&mut dyn Editor, &Value) -> Result<bool>,
) -> Result<Option<String>> {
    let catalog = session.catalog().clone();
    let is_of_domain = |ty: Type| {
        let base = |ty: &Type| Some(catalog.user_type(*ty)?.domain()?.base);
        std::iter::successors(Some(ty), base).any(|ty| ty.0 == domain)
    };
    for table in catalog.relations().filter(|table| table.has_rows()) {
        // Postgres cannot look inside arrays and rows.
        let hides_it = |ty| !is_of_domain(ty) && contains_type(&catalog, ty, Type(domain));
        if let Some((_, column)) = table.live_columns().find(|(_, it)| hides_it(it.ty)) {
            let name = type_name(session, Type(domain));
            bail!(
                FEATURE_NOT_SUPPORTED,
                "cannot alter type \"{name}\" because column \"{}.{}\" uses it",
                table.name,
                column.name
            );
        }
        for (at, column) in table
            .live_columns()
            .filter(|(_, column)| is_of_domain(column.ty))
        {
            (session.transaction_mut()).lock_table(table.oid, LockMode::Share)?;
            for (_, row) in all_rows(session, table.oid)? {
                if test(session, &row[at])? {
                    return Ok(Some(format!(
                        "column \"{}\" of table \"{}\"",
                        column.name, table.name
                    )));
                }
            }
        }
    }
    Ok(None)
}
