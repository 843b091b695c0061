//! Plans a call of a function, whose result is then read like a table.

use emulator_engine::Access;
use emulator_engine::catalog::{Function, ParameterMode, Volatility};
use emulator_types::Type;

use super::{Counting, Input, Plan, Yield};
use crate::error::Result;
use crate::query;
use crate::query::resource::Node;
use crate::request::media::MediaType;
use crate::request::{Action, Shape};
use crate::schema::SchemaCache;

pub fn plan(cache: &SchemaCache, shape: &Shape) -> Result<Plan> {
    let function = cache.routine(shape)?;
    let returns = cache.catalog.base_type(function.returns, -1).0;
    let relation = cache
        .catalog
        .type_relation(returns)
        .map(|relation| &**relation);
    let yields = match (
        relation.is_some() || function.outputs().next().is_some(),
        function.returns_set,
    ) {
        (true, true) => Yield::Rows,
        (true, false) => Yield::Row,
        (false, true) => Yield::Scalars,
        (false, false) if returns == Type::VOID => Yield::Nothing,
        (false, false) => Yield::Scalar,
    };
    let name = relation.map_or(&function.name, |relation| &relation.name);
    let root = Node::root(cache, shape, name, relation)?;
    let (names, inputs): (Vec<_>, Vec<_>) = arguments(cache, function, shape).unzip();
    let variadic = inputs.last().is_some_and(|input| input.variadic);
    let call = query::call::invocation(
        cache.qualified(function.schema, &function.name),
        &names,
        shape.slots,
        variadic,
    );
    let source = match yields {
        Yield::Rows | Yield::Row => query::call::table_source(call, root.needed_columns(&[])),
        _ => query::call::scalar_source(call),
    };
    let mut rows = query::read::rows(&root)?;
    if shape.counted {
        rows = query::call::counted(query::source::count(&root), rows);
    }
    let writes =
        shape.target.action == Action::CallByPost && function.volatility == Volatility::Volatile;
    let statement = query::statement(query::with_source(query::statement(source), rows));
    let domain = cache
        .catalog
        .user_type(function.returns)
        .filter(|ty| ty.name.contains('/'));
    let setting = |wanted| {
        let found = function.settings.iter().find(|(name, _)| name == wanted);
        found.map(|(_, value)| value.clone())
    };
    Ok(Plan {
        count: if shape.counted {
            Counting::Together
        } else {
            Counting::No
        },
        yields,
        media: domain
            .filter(|_| yields == Yield::Scalar)
            .map(|ty| MediaType::parse(&ty.name)),
        inputs,
        timeout: setting("statement_timeout"),
        isolation: setting("default_transaction_isolation"),
        ..Plan::of(if writes { Access::Write } else { Access::Read }, statement)
    })
}

/// The parameters that the request supplies, each with its name.
fn arguments<'a>(
    cache: &'a SchemaCache,
    function: &'a Function,
    shape: &'a Shape,
) -> impl Iterator<Item = (Option<String>, Input)> + 'a {
    let takes_body = function.inputs().count() == 1;
    function.inputs().filter_map(move |parameter| {
        let key = match &parameter.name {
            Some(name) => Some(shape.keys.iter().position(|key| key == name)?),
            None if takes_body => None,
            None => return None,
        };
        let (ty, typmod) = cache.catalog.base_type(parameter.ty, -1);
        let variadic = parameter.mode == ParameterMode::Variadic;
        Some((
            parameter.name.clone(),
            Input {
                key,
                ty,
                typmod,
                variadic,
                fallback: None,
            },
        ))
    })
}
