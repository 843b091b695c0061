//! TABLESAMPLE. A row is kept by a hash of its number and the seed, so a seed repeats its sample,
//! which is not the one that Postgres would draw.

use std::hash::{DefaultHasher, Hash, Hasher};

use emulator_syntax::ast::{self, ExprKind};
use emulator_types::{Result, Type, Value, bail};

use crate::bind::scope::{Clause, Item};
use crate::bind::{Binder, Context};
use crate::plan::{Expr, FunctionOf, Limit, Plan, SessionFunction};

/// Stands for a page, which the SYSTEM method takes or leaves whole.
const ROWS_IN_BLOCK: i64 = 128;

/// Takes the percentage, the seed, the row's number, and how many rows are drawn together.
static IS_SAMPLED: &SessionFunction = &FunctionOf::<dyn Context>::new(
    "tablesample",
    &[Type::FLOAT4, Type::FLOAT8, Type::INT8, Type::INT8],
    Type::BOOL,
    is_sampled,
)
.called_on_null();

fn is_sampled(_: &mut dyn Context, args: &[Value]) -> Result<Value> {
    let Value::Float4(percent) = args[0] else {
        bail!(
            INVALID_TABLESAMPLE_ARGUMENT,
            "TABLESAMPLE parameter cannot be null"
        );
    };
    let Value::Float8(seed) = args[1] else {
        bail!(
            INVALID_TABLESAMPLE_REPEAT,
            "TABLESAMPLE REPEATABLE parameter cannot be null"
        );
    };
    if !(0.0..=100.0).contains(&percent) {
        bail!(
            INVALID_TABLESAMPLE_ARGUMENT,
            "sample percentage must be between 0 and 100"
        );
    }
    let mut hasher = DefaultHasher::new();
    (seed.to_bits(), args[2].int()? / args[3].int()?).hash(&mut hasher);
    let draw = (hasher.finish() % 100_000_000) as f64 / 1e6;
    Ok((draw < f64::from(percent)).into())
}

impl Binder<'_> {
    pub fn table_sample(&mut self, sample: &ast::TableSample) -> Result<(Plan, Item)> {
        let (plan, item) = self.table(&sample.table)?;
        let Some(row_id) = item.row_id().filter(|_| item.relation.is_some()) else {
            bail!(
                FEATURE_NOT_SUPPORTED,
                "TABLESAMPLE clause can only be applied to tables and materialized views"
            );
        };
        let method = sample.method.name.as_str();
        let together = match method {
            "bernoulli" => Some(1),
            "system" => Some(ROWS_IN_BLOCK),
            "system_rows" if self.catalog.extension_named("tsm_system_rows").is_some() => None,
            "system_time" => {
                return Err(emulator_types::Error::unsupported(
                    "TABLESAMPLE system_time",
                ));
            }
            _ => bail!(
                UNDEFINED_OBJECT,
                "tablesample method {method} does not exist"
            ),
        };
        let [amount] = &sample.args[..] else {
            let count = sample.args.len();
            bail!(
                INVALID_TABLESAMPLE_ARGUMENT,
                "tablesample method {method} requires 1 argument, not {count}"
            );
        };
        let Some(together) = together else {
            let count = Some(self.sample_argument(amount, Type::INT8)?);
            let limit = Limit {
                input: plan,
                count,
                offset: None,
                gives_skipped: false,
                ties: Vec::new(),
            };
            return Ok((Plan::Limit(Box::new(limit)), item));
        };
        let args = vec![
            self.sample_argument(amount, Type::FLOAT4)?,
            self.sample_argument(
                &sample.seed.clone().unwrap_or_else(random_seed),
                Type::FLOAT8,
            )?,
            row_id,
            Expr::constant(together, Type::INT8),
        ];
        Ok((plan.filter(vec![IS_SAMPLED.applied_to(args)]), item))
    }

    fn sample_argument(&mut self, written: &ast::Expr, ty: Type) -> Result<Expr> {
        let bound = self.in_clause(Clause::Plain("functions in FROM"), |it| it.expr(written))?;
        self.argument_of("TABLESAMPLE", bound, ty)
    }
}

/// `(SELECT random())`, which is drawn once for a statement.
fn random_seed() -> ast::Expr {
    let call = ast::FunctionCall {
        name: ast::QualifiedName::new("pg_catalog", "random"),
        ..Default::default()
    };
    let item = ast::SelectItem {
        expr: ExprKind::Call(Box::new(call)).into(),
        alias: None,
    };
    let select = ast::Select {
        items: vec![item],
        ..Default::default()
    };
    ExprKind::Subquery(Box::new(select.into())).into()
}
