//! A plan as the tree of nodes that EXPLAIN shows.

use emulator_syntax::quote_identifier;
use serde_json::{Value as Json, json};

use super::conditions::Printer;
use crate::bind::Context;
use crate::execute::{Profile, Work};
use crate::plan::{
    Access, Action, Computed, Expr, IndexPath, Join, JoinKind, Op, Plan, Program, RowReading, Scan,
    ScanOrder, Selection,
};

/// One line of the plan, with those under it.
#[derive(Default)]
pub(super) struct Node {
    /// As the text form has it, such as `Index Scan using notes_pkey on notes`.
    pub title: String,
    /// What the JSON form has in place of the title.
    pub identity: Vec<(&'static str, Json)>,
    /// Such as `Filter`. Each is a text, a number or a list of texts.
    pub details: Vec<(&'static str, Json)>,
    /// Such as `SubPlan 1`, for a plan that an expression or a WITH holds.
    pub label: Option<String>,
    pub work: Option<Work>,
    pub children: Vec<Node>,
}

impl Node {
    fn new(kind: &str, children: Vec<Node>) -> Self {
        Self {
            title: kind.into(),
            identity: vec![("Node Type", kind.into())],
            children,
            ..Self::default()
        }
    }

    /// Says what it reads or writes.
    fn on(mut self, key: &'static str, name: &str) -> Self {
        self.title += &format!(" on {}", quote_identifier(name));
        (self.identity).extend([(key, name.into()), ("Alias", name.into())]);
        self
    }

    /// Gives it a title of its own, which the JSON form says by a property.
    fn titled(mut self, title: &str, key: &'static str, value: &str) -> Self {
        self.title = title.into();
        self.identity.push((key, value.into()));
        self
    }

    /// Says which index it reads, and by what.
    fn through(mut self, index: &str, conditions: Vec<String>) -> Self {
        self.identity.push(("Index Name", json!(index)));
        match conditions.is_empty() {
            true => self,
            false => self.with("Index Cond", Printer::all(conditions)),
        }
    }

    fn with(mut self, key: &'static str, value: impl Into<Json>) -> Self {
        self.details.push((key, value.into()));
        self
    }
}

struct Walk<'a> {
    session: &'a dyn Context,
    profile: Option<&'a Profile>,
    printer: Printer<'a>,
}

pub(super) fn describe(
    program: &Program,
    profile: Option<&Profile>,
    session: &dyn Context,
) -> Node {
    let mut walk = Walk {
        session,
        profile,
        printer: Printer::new(session),
    };
    let mut ctes = Vec::new();
    for (index, cte) in program.ctes.iter().enumerate() {
        let mut node = walk.node(&cte.plan);
        if let Some(recursion) = &cte.recursion {
            node = Node::new("Recursive Union", vec![node, walk.node(&recursion.step)]);
        }
        node.label = Some(format!("CTE {}", cte_name(index)));
        ctes.push(node);
    }
    let mut root = walk.node(&program.plan);
    if let (Plan::Modify(_), [], Some(work)) = (&program.plan, &program.outputs[..], &mut root.work)
    {
        // Only RETURNING makes rows of what was written.
        work.rows = 0;
    }
    walk.add_subplans(&mut root, &program.outputs);
    root.children.splice(..0, ctes);
    root
}

fn cte_name(index: usize) -> String {
    format!("cte_{}", index + 1)
}

/// Whether the right side of a join is a hash table.
fn is_hashed(plan: &Plan) -> bool {
    match plan {
        Plan::Filter { input, .. } | Plan::Project { input, .. } => is_hashed(input),
        other => matches!(other, Plan::Hashed(_)),
    }
}

impl Walk<'_> {
    fn node(&mut self, plan: &Plan) -> Node {
        let mut node = self.operator(plan);
        node.work = self.profile.map(|profile| profile.work(plan));
        node
    }

    fn above(&mut self, kind: &str, input: &Plan) -> Node {
        Node::new(kind, vec![self.node(input)])
    }

    fn operator(&mut self, plan: &Plan) -> Node {
        match plan {
            Plan::Unit => Node::new("Result", Vec::new()),
            Plan::Values { .. } => Node::new("Values Scan", Vec::new()),
            Plan::Scan(scan) => self.scan(scan),
            Plan::Computed { source, .. } => {
                let name = match source {
                    Computed::System(oid, _) | Computed::Sequence(oid) => self
                        .session
                        .catalog()
                        .relation(*oid)
                        .map_or("", |it| &it.name),
                    Computed::Transition(name) => name,
                };
                Node::new("Seq Scan", Vec::new()).on("Relation Name", name)
            }
            Plan::Functions { input, .. } if matches!(**input, Plan::Unit) => {
                Node::new("Function Scan", Vec::new())
            }
            Plan::Functions { input, .. } => self.above("ProjectSet", input),
            Plan::Cte { index, working, .. } => {
                let kind = if *working {
                    "WorkTable Scan"
                } else {
                    "CTE Scan"
                };
                Node::new(kind, Vec::new()).on("CTE Name", &cte_name(*index))
            }
            Plan::With { input, .. } => self.node(input),
            Plan::Filter { input, conditions } => self.filter(plan, input, conditions),
            Plan::Barrier(input) => self.above("Subquery Scan", input),
            Plan::Project { input, outputs } => {
                let mut node = self.node(input);
                for (slot, expr) in outputs {
                    self.printer.name(*slot, self.printer.expr(expr));
                    self.add_subplans(&mut node, std::slice::from_ref(expr));
                }
                node
            }
            Plan::Join(join) => self.join(join),
            Plan::Hashed(hashed) => {
                let node = self.above("Hash", &hashed.input);
                let pair = |(key, probe)| {
                    format!(
                        "({} = {})",
                        self.printer.expr(probe),
                        self.printer.expr(key)
                    )
                };
                let pairs: Vec<_> = hashed.keys.iter().zip(&hashed.probes).map(pair).collect();
                match pairs.is_empty() {
                    true => node,
                    false => node.with("Hash Cond", Printer::all(pairs)),
                }
            }
            Plan::Aggregate(aggregate) => {
                let node = self.above("Aggregate", &aggregate.input);
                for (slot, it) in &aggregate.calls {
                    let args: Vec<_> = it.args.iter().map(|arg| self.printer.expr(arg)).collect();
                    let args = if args.is_empty() {
                        "*".into()
                    } else {
                        args.join(", ")
                    };
                    (self.printer).name(*slot, format!("{}({args})", it.call.callee.name()));
                }
                self.grouped(node, &aggregate.keys)
            }
            Plan::Distinct { input, keys } => {
                let node = self.above("Aggregate", input);
                self.grouped(node, keys)
            }
            Plan::Window(window) => self.above("WindowAgg", &window.input),
            Plan::Sort {
                input,
                keys,
                method,
                ..
            } => {
                let kind = if method.presorted > 0 {
                    "Incremental Sort"
                } else {
                    "Sort"
                };
                let node = self.above(kind, input);
                let keys = keys.iter().map(|key| {
                    let order = if key.direction.descending {
                        " DESC"
                    } else {
                        ""
                    };
                    self.printer.slot(key.slot) + order
                });
                node.with("Sort Key", keys.collect::<Vec<_>>())
            }
            Plan::Limit(limit) => self.above("Limit", &limit.input),
            Plan::Append(inputs) => {
                Node::new("Append", inputs.iter().map(|it| self.node(it)).collect())
            }
            Plan::Compare {
                left,
                right,
                intersect,
                ..
            } => {
                let command = if *intersect { "Intersect" } else { "Except" };
                let node = Node::new("SetOp", vec![self.node(left), self.node(right)]);
                node.titled(&format!("HashSetOp {command}"), "Command", command)
            }
            Plan::Modify(modify) => {
                let verb = match (&modify.clauses[..], modify.merge_action) {
                    ([only], None) if matches!(only.action, Action::Insert(_)) => "Insert",
                    ([only], None) if matches!(only.action, Action::Update(_)) => "Update",
                    ([only], None) if matches!(only.action, Action::Delete(_)) => "Delete",
                    _ => "Merge",
                };
                let node = self.above("ModifyTable", &modify.source);
                (node.titled(verb, "Operation", verb)).on("Relation Name", &modify.relation.name)
            }
            Plan::LockRows(lock) => self.above("LockRows", &lock.input),
        }
    }

    fn scan(&mut self, scan: &Scan) -> Node {
        for (at, slot) in &scan.columns {
            let name = quote_identifier(scan.table.column_name(*at));
            self.printer.name(*slot, name.into_owned());
        }
        if let Some(flag) = scan.access.bitmap().and_then(|it| it.is_proven) {
            self.printer.name(flag, "found by index".into());
        }
        let node = match &scan.access {
            Access::Whole => Node::new("Seq Scan", Vec::new()),
            Access::Nearest(it) => self.index_scan(scan, &IndexPath::whole(&it.index)),
            Access::Alphabetical(it) => self.index_scan(scan, &it.path),
            Access::Bitmap(it) => Node::new(
                "Bitmap Heap Scan",
                vec![self.selection(scan, &it.selection)],
            ),
            Access::Index(path) => self.index_scan(scan, path),
        };
        node.on("Relation Name", &scan.table.name)
    }

    fn index_scan(&self, scan: &Scan, path: &IndexPath) -> Node {
        let kind = match path.rows {
            RowReading::Never(_) => "Index Only Scan",
            _ => "Index Scan",
        };
        let (word, direction) = match path.order {
            ScanOrder::Backward => (" Backward", "Backward"),
            _ => ("", "Forward"),
        };
        let title = format!("{kind}{word} using {}", quote_identifier(&path.index.name));
        let node = Node::new(kind, Vec::new()).titled(&title, "Scan Direction", direction);
        node.through(&path.index.name, self.printer.index_conditions(scan, path))
    }

    fn selection(&self, scan: &Scan, selection: &Selection) -> Node {
        let each = |parts: &[Selection]| parts.iter().map(|it| self.selection(scan, it)).collect();
        let (index, conditions) = match selection {
            Selection::All(parts) => return Node::new("BitmapAnd", each(parts)),
            Selection::Any(parts) => return Node::new("BitmapOr", each(parts)),
            Selection::Keys(path) => (&path.index, self.printer.index_conditions(scan, path)),
            Selection::Terms(it) => {
                let key = self.printer.key(scan, &it.index, it.position);
                let text = format!("({key} {} {})", it.operator, self.printer.expr(&it.value));
                (&it.index, vec![text])
            }
        };
        let mut node = Node::new("Bitmap Index Scan", Vec::new());
        node.title += &format!(" on {}", quote_identifier(&index.name));
        node.through(&index.name, conditions)
    }

    /// As in Postgres, a filter is no node, but a property of the one whose rows it tests.
    fn filter(&mut self, filter: &Plan, input: &Plan, conditions: &[Expr]) -> Node {
        let mut node = self.node(input);
        if node.details.iter().any(|(key, _)| *key == "Filter") {
            node = Node::new("Result", vec![node]);
        }
        let texts = conditions.iter().map(|it| self.printer.expr(it));
        node = node.with("Filter", Printer::all(texts.collect()));
        if let Some(profile) = self.profile {
            let (tested, kept) = (profile.work(input), profile.work(filter));
            let removed = (tested.rows - kept.rows) / tested.loops.max(1);
            node = node.with("Rows Removed by Filter", removed);
        }
        self.add_subplans(&mut node, conditions);
        node
    }

    fn join(&mut self, join: &Join) -> Node {
        let children = vec![self.node(&join.left), self.node(&join.right)];
        let is_hash = is_hashed(&join.right) || !join.links.is_empty();
        let (kind, method) = match is_hash {
            true => ("Hash Join", "Hash"),
            false => ("Nested Loop", "Nested Loop"),
        };
        let (title, side) = match join.kind {
            JoinKind::Inner => (kind.to_owned(), "Inner"),
            JoinKind::Left => (format!("{method} Left Join"), "Left"),
            JoinKind::Full => (format!("{method} Full Join"), "Full"),
        };
        Node::new(kind, children).titled(&title, "Join Type", side)
    }

    fn grouped(&self, node: Node, keys: &[crate::plan::Slot]) -> Node {
        if keys.is_empty() {
            return node.titled("Aggregate", "Strategy", "Plain");
        }
        let keys: Vec<_> = keys.iter().map(|slot| self.printer.slot(*slot)).collect();
        (node.titled("HashAggregate", "Strategy", "Hashed")).with("Group Key", keys)
    }

    fn add_subplans(&mut self, node: &mut Node, exprs: &[Expr]) {
        for expr in exprs {
            if let Op::Subquery(subquery) = &expr.op {
                let mut subplan = self.node(&subquery.plan);
                subplan.label = Some(format!("SubPlan {}", subquery.id + 1));
                node.children.push(subplan);
            }
            self.add_subplans(node, &expr.args);
        }
    }
}
