//! `CREATE AGGREGATE`.

use std::sync::Arc;

use emulator_syntax::ast::{self, Attribute, FunctionSignature, QualifiedName};
use emulator_types::{Category, Error, Result, Type, bail, error, parse};

use super::attributes::Attributes;
use super::support;
use crate::bind::{choose_support, is_binary_coercible, resolve_type, type_name};
use crate::catalog::{
    AclKind, Aggregate, AggregateMode, AuxiliaryClass, BodyCache, Function, FunctionKind, Language,
    Parameter, ParameterMode, Volatility,
};
use crate::ddl::Editor;
use crate::ddl::object::naming;
use crate::ddl::routine::function;

const ATTRIBUTES: &str = "sfunc sfunc1 stype stype1 sspace initcond initcond1 finalfunc finalfunc_extra
    finalfunc_modify combinefunc serialfunc deserialfunc msfunc minvfunc mstype msspace minitcond mfinalfunc
    mfinalfunc_extra mfinalfunc_modify sortop basetype hypothetical parallel";

pub fn create(
    session: &mut dyn Editor,
    name: &QualifiedName,
    written: Option<&[ast::Parameter]>,
    attributes: &[Attribute],
    or_replace: bool,
) -> Result<()> {
    let schema = naming::creation_schema(session, name)?;
    let attributes = Attributes(attributes);
    attributes.warn_of_others(session, "aggregate", ATTRIBUTES);
    require_consistent(attributes)?;
    let parameters = parameters(session, written, attributes)?;
    let inputs: Vec<Type> = parameters.iter().map(|it| it.ty).collect();
    let parallel = match attributes.text("parallel")?.as_deref() {
        None | Some("unsafe") => 'u',
        Some("safe") => 's',
        Some("restricted") => 'r',
        _ => bail!(
            SYNTAX_ERROR,
            "parameter \"parallel\" must be SAFE, RESTRICTED, or UNSAFE"
        ),
    };
    let mode = |prefix| {
        Mode {
            session: &*session,
            attributes,
            inputs: &inputs,
            prefix,
        }
        .define()
    };
    let (plain, returns) = mode("")?;
    let moving = attributes.get("mstype").map(|_| mode("m")).transpose()?;
    if let Some((_, other)) = moving.as_ref().filter(|it| it.1 != returns) {
        let [other, returns] = [*other, returns].map(|ty| type_name(session, ty));
        bail!(
            INVALID_FUNCTION_DEFINITION,
            "moving-aggregate implementation returns type {other}, but plain implementation returns type {returns}"
        );
    }
    let combine = attributes
        .name("combinefunc")?
        .map(|name| of_state(session, "combine", &name, &[plain.state; 2]));
    let combine = combine.transpose()?.map(support::listed);
    let sort_operator = match (attributes.name("sortop")?, &inputs[..]) {
        (None, _) => 0,
        (Some(name), [ty]) => super::require(session, AuxiliaryClass::Operator, &name, &[*ty; 2])?,
        _ => bail!(
            INVALID_FUNCTION_DEFINITION,
            "sort operator can only be specified for single-argument aggregates"
        ),
    };
    let aggregate = Aggregate {
        plain,
        moving: moving.map(|it| it.0),
        combine,
        sort_operator,
    };
    let owner = session.current_role();
    let function = Function {
        oid: 0,
        schema,
        name: name.name.clone(),
        kind: FunctionKind::Aggregate,
        owner,
        acl: session
            .catalog()
            .default_acl(AclKind::Function, owner, Some(schema)),
        parameters,
        returns,
        returns_set: false,
        language: Language::Native,
        body: "aggregate_dummy".into(),
        standard_body: false,
        written_body: None,
        volatility: Volatility::Immutable,
        strict: false,
        security_definer: false,
        leakproof: false,
        parallel,
        cost: None,
        rows: None,
        settings: Vec::new(),
        comment: None,
        extension: None,
        origin: session.origin().cloned(),
        body_offset: 0,
        aggregate: Some(Arc::new(aggregate)),
        collation: None,
        cache: BodyCache::default(),
    };
    function::store(session, function, or_replace).map(drop)
}

/// Fails for an attribute that is missing, or that needs another.
fn require_consistent(attributes: Attributes) -> Result<()> {
    let has = |names| attributes.get(names).is_some();
    if has("hypothetical") {
        bail!(
            INVALID_FUNCTION_DEFINITION,
            "only ordered-set aggregates can be hypothetical"
        );
    }
    for (names, name) in [("stype stype1", "stype"), ("sfunc sfunc1", "sfunc")] {
        if !has(names) {
            bail!(
                INVALID_FUNCTION_DEFINITION,
                "aggregate {name} must be specified"
            );
        }
    }
    for name in ["msfunc", "minvfunc", "mfinalfunc", "msspace", "minitcond"] {
        match (has("mstype"), has(name)) {
            (true, false) if matches!(name, "msfunc" | "minvfunc") => bail!(
                INVALID_FUNCTION_DEFINITION,
                "aggregate {name} must be specified when mstype is specified"
            ),
            (false, true) => bail!(
                INVALID_FUNCTION_DEFINITION,
                "aggregate {name} must not be specified without mstype"
            ),
            _ => {}
        }
    }
    Ok(())
}

fn parameters(
    session: &mut dyn Editor,
    written: Option<&[ast::Parameter]>,
    attributes: Attributes,
) -> Result<Vec<Parameter>> {
    match (written, attributes.text("basetype")?) {
        (Some(written), None) => function::parameters(session, written),
        (Some(_), Some(_)) => bail!(
            INVALID_FUNCTION_DEFINITION,
            "basetype is redundant with aggregate input type specification"
        ),
        (None, None) => bail!(
            INVALID_FUNCTION_DEFINITION,
            "aggregate input type must be specified"
        ),
        (None, Some(any)) if any.eq_ignore_ascii_case("any") => Ok(Vec::new()),
        (None, Some(_)) => {
            let ty = attributes.ty(session, "basetype")?.into_iter();
            Ok(ty
                .map(|ty| Parameter {
                    name: None,
                    ty,
                    mode: ParameterMode::In,
                    default: None,
                })
                .collect())
        }
    }
}

/// The function that takes these arguments as they are, and the type of its result.
fn lookup(
    session: &dyn Editor,
    name: &QualifiedName,
    types: &[Type],
) -> Result<(Arc<Function>, Type)> {
    let mut candidates = support::candidates(session, name)?;
    candidates.retain(|it| it.kind == FunctionKind::Function);
    let Some((function, returns)) = choose_support(session, candidates, types) else {
        return Err(support::missing(session, name, types));
    };
    let declared = function.input_types();
    if function.returns_set {
        bail!(
            DATATYPE_MISMATCH,
            "function {} returns a set",
            support::signature(session, name, types)
        );
    }
    if !types
        .iter()
        .zip(&declared)
        .all(|(from, to)| is_binary_coercible(session, *from, *to))
    {
        bail!(
            DATATYPE_MISMATCH,
            "function {} requires run-time type coercion",
            support::signature(session, name, &declared)
        );
    }
    Ok((function, returns))
}

/// A function that takes the state first, and gives another.
fn of_state(
    session: &dyn Editor,
    role: &str,
    name: &QualifiedName,
    types: &[Type],
) -> Result<Arc<Function>> {
    let (function, returns) = lookup(session, name, types)?;
    if returns != types[0] {
        bail!(
            DATATYPE_MISMATCH,
            "return type of {role} function {name} is not {}",
            type_name(session, types[0])
        );
    }
    Ok(function)
}

/// Why the arguments do not say what a polymorphic type stands for, if they do not.
fn undetermined(ty: Type, inputs: &[Type]) -> Option<String> {
    let name = ty.to_string();
    let sources = match (name.starts_with("anycompatible"), name.ends_with("range")) {
        _ if !ty.is_polymorphic() => return None,
        (false, false) => "anyelement, anyarray, anynonarray, anyenum, anyrange, or anymultirange",
        (false, true) => "anyrange or anymultirange",
        (true, false) => {
            "anycompatible, anycompatiblearray, anycompatiblenonarray, anycompatiblerange, or anycompatiblemultirange"
        }
        (true, true) => "anycompatiblerange or anycompatiblemultirange",
    };
    let is_source = |input: &Type| sources.split([',', ' ']).any(|it| it == input.to_string());
    (!inputs.iter().any(is_source))
        .then(|| format!("A result of type {name} requires at least one input of type {sources}."))
}

/// Reads the attributes of one mode. Those of the moving one start with `m`.
struct Mode<'a> {
    session: &'a dyn Editor,
    attributes: Attributes<'a>,
    inputs: &'a [Type],
    prefix: &'a str,
}

impl Mode<'_> {
    /// An attribute's name, and its spelling from before Postgres 7.
    fn names(&self, name: &str) -> String {
        format!("{0}{name} {0}{name}1", self.prefix)
    }

    fn state_type(&self) -> Result<Type> {
        let session = self.session;
        let state = self
            .attributes
            .ty(session, &self.names("stype"))?
            .unwrap_or(Type::VOID);
        if state == Type::INTERNAL && session.catalog().is_superuser(session.current_role()) {
            return Err(Error::unsupported(
                "an aggregate whose state is of type internal",
            ));
        }
        if state
            .info()
            .is_some_and(|it| it.category == Category::Pseudo)
            && !state.is_polymorphic()
        {
            bail!(
                INVALID_FUNCTION_DEFINITION,
                "aggregate transition data type cannot be {state}"
            );
        }
        if self.attributes.get("serialfunc deserialfunc").is_some() {
            bail!(
                INVALID_FUNCTION_DEFINITION,
                "serialization functions may be specified only when the aggregate transition data type is internal"
            );
        }
        match undetermined(state, self.inputs) {
            Some(why) => Err(error!(
                INVALID_FUNCTION_DEFINITION,
                "cannot determine transition data type"
            )
            .with_detail(why)),
            None => Ok(state),
        }
    }

    fn modify(&self) -> Result<char> {
        let name = format!("{}finalfunc_modify", self.prefix);
        match self.attributes.text(&name)?.as_deref() {
            None | Some("read_only") => Ok('r'),
            Some("shareable") => Ok('s'),
            Some("read_write") => Ok('w'),
            _ => bail!(
                SYNTAX_ERROR,
                "parameter \"{name}\" must be READ_ONLY, SHAREABLE, or READ_WRITE"
            ),
        }
    }

    /// The mode, and the type of its result.
    fn define(&self) -> Result<(AggregateMode, Type)> {
        let Self {
            session,
            attributes,
            inputs,
            prefix,
        } = *self;
        let (modify, state) = (self.modify()?, self.state_type()?);
        let initial = attributes.text(&self.names("initcond"))?;
        if let Some(text) = initial.as_ref().filter(|_| !state.is_polymorphic()) {
            parse(text, session.catalog().base_type(state, -1).0, session)?;
        }
        let types = [&[state], inputs].concat();
        let name = attributes.name(&self.names("sfunc"))?.unwrap_or_default();
        let transition = of_state(session, "transition", &name, &types)?;
        let starts_itself = inputs
            .first()
            .is_some_and(|it| is_binary_coercible(session, *it, state));
        if transition.strict && initial.is_none() && !starts_itself {
            bail!(
                INVALID_FUNCTION_DEFINITION,
                "must not omit initial value when transition function is strict and transition type is not compatible with input type"
            );
        }
        let inverse = attributes.name("minvfunc")?.filter(|_| !prefix.is_empty());
        let inverse = inverse
            .map(|name| of_state(session, "inverse transition", &name, &types))
            .transpose()?;
        if inverse
            .as_ref()
            .is_some_and(|it| it.strict != transition.strict)
        {
            bail!(
                INVALID_FUNCTION_DEFINITION,
                "strictness of aggregate's forward and inverse transition functions must match"
            );
        }
        let has_extra = attributes
            .flag(&format!("{prefix}finalfunc_extra"))?
            .unwrap_or(false);
        let taken = if has_extra { &types[..] } else { &types[..1] };
        let finish = attributes
            .name(&self.names("finalfunc"))?
            .map(|name| lookup(session, &name, taken))
            .transpose()?;
        if has_extra && finish.as_ref().is_some_and(|it| it.0.strict) {
            bail!(
                INVALID_FUNCTION_DEFINITION,
                "final function with extra arguments must not be declared STRICT"
            );
        }
        let returns = finish.as_ref().map_or(state, |it| it.1);
        if let Some(why) = undetermined(returns, inputs) {
            return Err(
                error!(DATATYPE_MISMATCH, "cannot determine result data type").with_detail(why),
            );
        }
        let callable = |function| support::callable(session, function);
        let mode = AggregateMode {
            state,
            initial,
            transition: callable(transition)?,
            inverse: inverse.map(callable).transpose()?,
            finish: finish.map(|it| callable(it.0)).transpose()?,
            has_extra,
            modify,
            space: attributes.integer(&format!("{prefix}sspace"))?,
        };
        Ok((mode, returns))
    }
}

/// The aggregate that `DROP`, `ALTER` or `COMMENT` names.
pub fn find(session: &dyn Editor, signature: &FunctionSignature) -> Result<Arc<Function>> {
    let (name, written) = (&signature.name, signature.args.iter().flatten());
    let types: Vec<_> = written
        .map(|it| Ok(resolve_type(session, it)?.0))
        .collect::<Result<_>>()?;
    let printed = support::signature(session, name, &types);
    match support::candidates(session, name)?
        .into_iter()
        .find(|it| it.input_types() == types)
    {
        Some(found) if found.kind == FunctionKind::Aggregate => Ok(found),
        Some(_) => bail!(WRONG_OBJECT_TYPE, "function {printed} is not an aggregate"),
        None => bail!(
            UNDEFINED_FUNCTION,
            "aggregate {} does not exist",
            printed.replace("()", "(*)")
        ),
    }
}
