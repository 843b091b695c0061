//! `CREATE FUNCTION`, `CREATE PROCEDURE` and `ALTER FUNCTION`.

use emulator_syntax::ast::{
    self, CreateFunction, FunctionBody, FunctionOption, FunctionSignature, ObjectKind,
};
use emulator_types::{Error, Result, Type, bail, error};

use crate::bind::{self, type_name};
use crate::catalog::{
    AclKind, BodyCache, DefinitionKind, Function, FunctionKind, Language, Parameter, ParameterMode,
    Volatility,
};
use crate::ddl::Editor;
use crate::ddl::access::setting;
use crate::ddl::object::address::Address;
use crate::ddl::object::{naming, resolve};
use crate::execute::{self, in_function};
use crate::plpgsql;

/// Runs `CREATE [OR REPLACE] FUNCTION` or `PROCEDURE`.
pub fn create(session: &mut dyn Editor, statement: &CreateFunction) -> Result<()> {
    let function = define(session, statement)?;
    let function = store(session, function, statement.or_replace)?;
    validate_or_defer(session, statement, &function)
}

/// Adds a routine to the catalog, or puts it in the place of the one that it may replace.
pub fn store(
    session: &mut dyn Editor,
    mut function: Function,
    or_replace: bool,
) -> Result<Function> {
    for ty in function
        .parameters
        .iter()
        .map(|it| it.ty)
        .chain([function.returns])
    {
        crate::ddl::object::permission::require_on_type(session, ty)?;
    }
    let inputs = function.input_types();
    let catalog = session.catalog().clone();
    match catalog
        .functions_in(function.schema, &function.name)
        .find(|old| old.input_types() == inputs)
    {
        Some(old) if or_replace => {
            Address::Object(old.oid).require_owner(session)?;
            require_replaceable(session, old, &function)?;
            (function.oid, function.owner, function.extension) =
                (old.oid, old.owner, old.extension);
            (function.acl, function.comment) = (old.acl.clone(), old.comment.clone());
        }
        Some(old) => bail!(
            DUPLICATE_FUNCTION,
            "function \"{}\" already exists with same argument types",
            old.name
        ),
        None => function.oid = session.catalog_mut().allocate_oid(),
    }
    session.catalog_mut().put(function.clone());
    Ok(function)
}

fn validate_or_defer(
    session: &mut dyn Editor,
    statement: &CreateFunction,
    function: &Function,
) -> Result<()> {
    validate(session, function).or_else(|mut error| {
        // The project can still load: a call will fail, and `emulator check` says so.
        if error.is_unsupported() {
            return Ok(());
        }
        let start = match &statement.body {
            Some(FunctionBody::Text { position, .. }) => Some(*position),
            _ => None,
        };
        error.position = error
            .position
            .zip(start)
            .map(|(offset, start)| offset + start);
        Err(error)
    })
}

fn define(session: &mut dyn Editor, statement: &CreateFunction) -> Result<Function> {
    let schema = naming::creation_schema(session, &statement.name)?;
    let (body, standard_body) = match &statement.body {
        Some(FunctionBody::Text { text, .. }) => (text.clone(), false),
        Some(FunctionBody::Standard(body)) => (body.runnable.clone(), true),
        None => bail!(INVALID_FUNCTION_DEFINITION, "no function body specified"),
    };
    let language = language(
        session,
        statement
            .language
            .as_deref()
            .or(standard_body.then_some("sql")),
    )?;
    if standard_body && language != Language::Sql {
        bail!(
            INVALID_FUNCTION_DEFINITION,
            "inline SQL function body only valid for language SQL"
        );
    }
    let parameters = parameters(session, &statement.parameters)?;
    if statement.procedure {
        require_callable(&parameters)?;
    }
    if standard_body
        && parameters
            .iter()
            .any(|it| it.mode.is_input() && it.ty.is_polymorphic())
    {
        bail!(
            INVALID_FUNCTION_DEFINITION,
            "SQL function with unquoted function body cannot have polymorphic arguments"
        );
    }
    let owner = session.current_role();
    let mut function = Function {
        oid: 0,
        schema,
        name: statement.name.name.clone(),
        kind: if statement.procedure {
            FunctionKind::Procedure
        } else {
            FunctionKind::Function
        },
        owner,
        acl: session
            .catalog()
            .default_acl(AclKind::Function, owner, Some(schema)),
        returns: result_type(session, statement, &parameters)?,
        parameters,
        returns_set: statement.returns_set,
        language,
        body,
        standard_body,
        written_body: None,
        volatility: Volatility::Volatile,
        strict: false,
        security_definer: false,
        leakproof: false,
        parallel: 'u',
        cost: None,
        rows: None,
        settings: Vec::new(),
        comment: None,
        extension: None,
        origin: session.origin().cloned(),
        body_offset: match &statement.body {
            Some(FunctionBody::Text { lines_before, .. }) => *lines_before,
            _ => 0,
        },
        aggregate: None,
        collation: None,
        cache: BodyCache::default(),
    };
    if let Some(FunctionBody::Standard(body)) = &statement.body {
        if let Some(other) = body.statements.iter().find(|it| !it.1.is_bindable()) {
            let tag = crate::ddl::command_tag(&other.1);
            bail!(
                FEATURE_NOT_SUPPORTED,
                "{tag} is not yet supported in unquoted SQL function body"
            );
        }
        function.written_body = Some(bind::define_body(session, &function, body));
    }
    apply_options(session, &mut function, &statement.options)?;
    Ok(function)
}

fn language(session: &dyn Editor, name: Option<&str>) -> Result<Language> {
    let Some(name) = name.map(str::to_ascii_lowercase) else {
        bail!(INVALID_FUNCTION_DEFINITION, "no language specified");
    };
    match name.as_str() {
        "sql" => Ok(Language::Sql),
        "plpgsql" => Ok(Language::Plpgsql),
        "c" | "internal" if session.catalog().is_superuser(session.current_role()) => {
            Ok(Language::Native)
        }
        "c" | "internal" => bail!(
            INSUFFICIENT_PRIVILEGE,
            "permission denied for language {name}"
        ),
        "plv8" | "plls" | "plcoffee" if session.catalog().extension_named(&name).is_some() => {
            Ok(Language::Other(name))
        }
        _ => bail!(UNDEFINED_OBJECT, "language \"{name}\" does not exist"),
    }
}

pub fn parameters(session: &mut dyn Editor, written: &[ast::Parameter]) -> Result<Vec<Parameter>> {
    let mut parameters: Vec<Parameter> = Vec::new();
    for parameter in written {
        let mode = match parameter.mode {
            ast::ParameterMode::In => ParameterMode::In,
            ast::ParameterMode::Out => ParameterMode::Out,
            ast::ParameterMode::InOut => ParameterMode::InOut,
            ast::ParameterMode::Variadic => ParameterMode::Variadic,
            ast::ParameterMode::Table => ParameterMode::Table,
        };
        let (ty, _) = bind::resolve_type(session, &parameter.ty)?;
        let is_array = session.catalog().element_type(ty).is_some()
            || [Type::ANY, Type::ANYARRAY, Type::ANYCOMPATIBLEARRAY].contains(&ty);
        let mut inputs = parameters
            .iter()
            .filter(|earlier| earlier.mode.is_input() && mode.is_input());
        let clashes = |earlier: &Parameter| {
            earlier.name == parameter.name
                && ((earlier.mode.is_input() && mode.is_input())
                    || (earlier.mode.is_output() && mode.is_output()))
        };
        if let Some(name) = parameter
            .name
            .as_ref()
            .filter(|_| parameters.iter().any(clashes))
        {
            bail!(
                INVALID_FUNCTION_DEFINITION,
                "parameter name \"{name}\" used more than once"
            );
        } else if inputs
            .clone()
            .any(|earlier| earlier.mode == ParameterMode::Variadic)
        {
            bail!(
                INVALID_FUNCTION_DEFINITION,
                "VARIADIC parameter must be the last input parameter"
            );
        } else if mode == ParameterMode::Variadic && !is_array {
            bail!(
                INVALID_FUNCTION_DEFINITION,
                "VARIADIC parameter must be an array"
            );
        } else if parameter.default.is_some() && !mode.is_input() {
            bail!(
                INVALID_FUNCTION_DEFINITION,
                "only input parameters can have default values"
            );
        } else if parameter.default.is_none() && inputs.any(|earlier| earlier.default.is_some()) {
            bail!(
                INVALID_FUNCTION_DEFINITION,
                "input parameters after one with a default value must also have defaults"
            );
        }
        let target = (!ty.is_polymorphic()).then_some((ty, -1));
        let define = |source| {
            bind::define_expression(session, source, None, DefinitionKind::Default, target)
        };
        let default = parameter.default.as_ref().map(define).transpose()?;
        parameters.push(Parameter {
            name: parameter.name.clone(),
            ty,
            mode,
            default,
        });
    }
    Ok(parameters)
}

fn result_type(
    session: &mut dyn Editor,
    statement: &CreateFunction,
    parameters: &[Parameter],
) -> Result<Type> {
    let outputs: Vec<_> = parameters
        .iter()
        .filter(|parameter| parameter.mode.is_output())
        .collect();
    let implied = match outputs.as_slice() {
        [] => statement.procedure.then_some(Type::VOID),
        [only] if !statement.procedure => Some(only.ty),
        _ => Some(Type::RECORD),
    };
    let written = statement
        .returns
        .as_ref()
        .map(|name| bind::resolve_type(session, name))
        .transpose()?;
    let returns = match (written.map(|(ty, _)| ty), implied) {
        (Some(written), Some(implied)) if written != implied => {
            let implied = type_name(session, implied);
            bail!(
                INVALID_FUNCTION_DEFINITION,
                "function result type must be {implied} because of OUT parameters"
            )
        }
        (Some(ty), _) | (_, Some(ty)) => ty,
        (None, None) => bail!(
            INVALID_FUNCTION_DEFINITION,
            "function result type must be specified"
        ),
    };
    for result in outputs.iter().map(|it| it.ty).chain([returns]) {
        require_determined(result, parameters)?;
    }
    Ok(returns)
}

/// A polymorphic result needs an input of its family, and a range needs a range.
fn require_determined(result: Type, parameters: &[Parameter]) -> Result<()> {
    use Type as T;
    let sources: &[Type] = match result {
        T::ANYRANGE | T::ANYMULTIRANGE => &[T::ANYRANGE, T::ANYMULTIRANGE],
        T::ANYCOMPATIBLERANGE | T::ANYCOMPATIBLEMULTIRANGE => {
            &[T::ANYCOMPATIBLERANGE, T::ANYCOMPATIBLEMULTIRANGE]
        }
        T::ANYCOMPATIBLE | T::ANYCOMPATIBLEARRAY | T::ANYCOMPATIBLENONARRAY => &[
            T::ANYCOMPATIBLE,
            T::ANYCOMPATIBLEARRAY,
            T::ANYCOMPATIBLENONARRAY,
            T::ANYCOMPATIBLERANGE,
            T::ANYCOMPATIBLEMULTIRANGE,
        ],
        _ if result.is_polymorphic() => &[
            T::ANYELEMENT,
            T::ANYARRAY,
            T::ANYNONARRAY,
            T::ANYENUM,
            T::ANYRANGE,
            T::ANYMULTIRANGE,
        ],
        _ => return Ok(()),
    };
    if !parameters
        .iter()
        .any(|it| it.mode.is_input() && sources.contains(&it.ty))
    {
        bail!(
            INVALID_FUNCTION_DEFINITION,
            "cannot determine result data type"
        );
    }
    Ok(())
}

/// A call of a procedure writes its output parameters too, so they count in the rules of order.
fn require_callable(parameters: &[Parameter]) -> Result<()> {
    let last_output = parameters
        .iter()
        .rposition(|it| it.mode == ParameterMode::Out);
    let earlier = &parameters[..last_output.unwrap_or(0)];
    if earlier.iter().any(|it| it.mode == ParameterMode::Variadic) {
        bail!(
            INVALID_FUNCTION_DEFINITION,
            "VARIADIC parameter must be the last parameter"
        );
    }
    if earlier.iter().any(|it| it.default.is_some()) {
        bail!(
            INVALID_FUNCTION_DEFINITION,
            "procedure OUT parameters cannot appear after one with a default value"
        );
    }
    Ok(())
}

fn apply_options(
    session: &dyn Editor,
    function: &mut Function,
    options: &[FunctionOption],
) -> Result<()> {
    let mut settings = function.declared_settings().to_vec();
    let implied = function.settings[settings.len()..].to_vec();
    let positive = |word: &str, text: &str| match text.parse::<f32>() {
        Ok(number) if number > 0.0 => Ok(Some(number)),
        _ => Err(error!(INVALID_PARAMETER_VALUE, "{word} must be positive")),
    };
    for option in options {
        let suits_procedure = matches!(
            option,
            FunctionOption::SecurityDefiner(_) | FunctionOption::Set(_) | FunctionOption::ResetAll
        );
        match option {
            _ if function.kind == FunctionKind::Procedure && !suits_procedure => bail!(
                INVALID_FUNCTION_DEFINITION,
                "invalid attribute in procedure definition"
            ),
            FunctionOption::Set(ast::SetVariable { name, .. })
                if matches!(
                    &**name,
                    "transaction_read_only" | "transaction_isolation" | "transaction_deferrable"
                ) =>
            {
                bail!(
                    FEATURE_NOT_SUPPORTED,
                    "parameter \"{name}\" cannot be set locally in functions"
                )
            }
            FunctionOption::Volatility(ast::Volatility::Immutable) => {
                function.volatility = Volatility::Immutable
            }
            FunctionOption::Volatility(ast::Volatility::Stable) => {
                function.volatility = Volatility::Stable
            }
            FunctionOption::Volatility(ast::Volatility::Volatile) => {
                function.volatility = Volatility::Volatile
            }
            FunctionOption::Strict(strict) => function.strict = *strict,
            FunctionOption::SecurityDefiner(definer) => function.security_definer = *definer,
            FunctionOption::Leakproof(true)
                if !session.catalog().is_superuser(session.current_role()) =>
            {
                bail!(
                    INSUFFICIENT_PRIVILEGE,
                    "only superuser can define a leakproof function"
                )
            }
            FunctionOption::Leakproof(leakproof) => function.leakproof = *leakproof,
            FunctionOption::Parallel(safety) => {
                function.parallel = safety.chars().next().unwrap_or('u')
            }
            FunctionOption::Cost(cost) => function.cost = positive("COST", cost)?,
            FunctionOption::Rows(_) if !function.returns_set => {
                bail!(
                    INVALID_PARAMETER_VALUE,
                    "ROWS is not applicable when function does not return a set"
                )
            }
            FunctionOption::Rows(rows) => function.rows = positive("ROWS", rows)?,
            FunctionOption::Set(setting) => {
                if let ("default_text_search_config", ast::SetValue::Text(value)) =
                    (&*setting.name, &setting.value)
                    && session.setting_text("check_function_bodies").as_deref() != Some("off")
                    && emulator_types::parse(value, Type::REGCONFIG, session)
                        .is_err_and(|it| !it.is_unsupported())
                {
                    bail!(
                        INVALID_PARAMETER_VALUE,
                        "invalid value for parameter \"{}\": \"{value}\"",
                        setting.name
                    );
                }
                setting::apply(session, &mut settings, Some(setting))?
            }
            FunctionOption::ResetAll => setting::apply(session, &mut settings, None)?,
            FunctionOption::Window => {
                return Err(Error::unsupported("a user-defined window function"));
            }
        }
    }
    function.settings = [settings, implied].concat();
    Ok(())
}

/// `OR REPLACE` may not change what callers rely on.
fn require_replaceable(session: &dyn Editor, old: &Function, new: &Function) -> Result<()> {
    if old.kind != new.kind {
        bail!(WRONG_OBJECT_TYPE, "cannot change routine kind");
    }
    let columns = |function: &Function| -> Vec<_> {
        function
            .outputs()
            .map(|output| (output.name.clone(), output.ty))
            .collect()
    };
    let defaults = |function: &Function| {
        function
            .inputs()
            .filter(|input| input.default.is_some())
            .count()
    };
    let renamed = old
        .inputs()
        .zip(new.inputs())
        .find_map(|(was, is)| was.name.as_ref().filter(|_| was.name != is.name));
    let error = if (old.returns, old.returns_set) != (new.returns, new.returns_set) {
        error!(
            INVALID_FUNCTION_DEFINITION,
            "cannot change return type of existing function"
        )
    } else if old.returns == Type::RECORD && columns(old) != columns(new) {
        error!(
            INVALID_FUNCTION_DEFINITION,
            "cannot change return type of existing function"
        )
        .with_detail("Row type defined by OUT parameters is different.")
    } else if let Some(name) = renamed {
        error!(
            INVALID_FUNCTION_DEFINITION,
            "cannot change name of input parameter \"{name}\""
        )
    } else if defaults(new) < defaults(old) {
        error!(
            INVALID_FUNCTION_DEFINITION,
            "cannot remove parameter defaults from existing function"
        )
    } else {
        return Ok(());
    };
    let signature = session
        .catalog()
        .function_signature(&session.search_path(), old);
    let keyword = match old.kind {
        FunctionKind::Function => "FUNCTION",
        FunctionKind::Procedure => "PROCEDURE",
        FunctionKind::Aggregate => "AGGREGATE",
    };
    Err(error.with_hint(format!("Use DROP {keyword} {signature} first.")))
}

/// Checks the body as far as Postgres does when a function is made.
fn validate(session: &mut dyn Editor, function: &Function) -> Result<()> {
    let is_trigger = [Type::TRIGGER, Type::EVENT_TRIGGER].contains(&function.returns);
    match function.language {
        Language::Sql if is_trigger => bail!(
            INVALID_FUNCTION_DEFINITION,
            "SQL functions cannot return type {}",
            function.returns
        ),
        Language::Plpgsql if is_trigger && function.inputs().next().is_some() => {
            bail!(
                INVALID_FUNCTION_DEFINITION,
                "trigger functions cannot have declared arguments"
            )
        }
        _ if !function.standard_body
            && session.setting_text("check_function_bodies").as_deref() == Some("off") =>
        {
            Ok(())
        }
        Language::Plpgsql => plpgsql::validate(session, function),
        Language::Sql => in_function(session, None, &function.settings, |session| {
            execute::validate_function(session, function)
        }),
        Language::Native | Language::Other(_) => Ok(()),
    }
}

/// Runs `ALTER FUNCTION` with options.
pub fn alter(
    session: &mut dyn Editor,
    kind: ObjectKind,
    signature: &FunctionSignature,
    options: &[FunctionOption],
) -> Result<()> {
    let mut function = Function::clone(&*resolve::function(session, kind, signature)?);
    Address::Object(function.oid).require_owner(session)?;
    if function.aggregate.is_some() {
        bail!(
            WRONG_OBJECT_TYPE,
            "\"{}\" is an aggregate function",
            function.name
        );
    }
    apply_options(session, &mut function, options)?;
    session.catalog_mut().put(function);
    Ok(())
}
