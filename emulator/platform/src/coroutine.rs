//! Running the engine on a thread that has other work to do.
//!
//! The engine is synchronous, so the work gets a stack of its own. Wherever the engine would wait,
//! and whenever it has used up its time slice, the thread switches back to its other tasks.

use std::cell::{Cell, OnceCell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Wake, Waker};
use std::time::Instant;

use corosensei::stack::{DefaultStack, Stack as _};
use corosensei::{Coroutine, CoroutineResult, Yielder};
use emulator_engine::{Scheduler, set_scheduler};
use emulator_types::{Error, Result};
use tokio::sync::Notify;

use crate::STACK_SIZE;

/// How many stacks a thread makes. More work than that goes to the engine's threads.
const MOST_STACKS: usize = 64;

/// Why the work has switched back.
enum Pause {
    GiveWay,
    Until(Instant),
}

#[derive(Default)]
struct Signal(Notify);

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        self.0.notify_one();
    }
}

/// What the scheduler knows of one piece of work.
struct Context {
    /// Set as the work starts. It lives on the work's stack.
    yielder: Cell<*const Yielder<(), Pause>>,
    signal: OnceCell<Arc<Signal>>,
    stack_end: usize,
}

thread_local! {
    /// The context of the coroutine that is running now. It is `None` between resumes.
    static RUNNING: RefCell<Option<Rc<Context>>> = const { RefCell::new(None) };
    static FREE_STACKS: RefCell<Vec<DefaultStack>> = const { RefCell::new(Vec::new()) };
    static STACKS_MADE: Cell<usize> = const { Cell::new(0) };
}

/// The [`Scheduler`] of whatever is [`RUNNING`].
struct Switching;

impl Switching {
    fn context() -> Rc<Context> {
        (RUNNING.with_borrow(Clone::clone)).expect("the scheduler is set only while work runs")
    }

    fn pause(pause: Pause) {
        let yielder = Self::context().yielder.get();
        // SAFETY: this runs inside the coroutine that owns the context. The yielder is on that
        // coroutine's stack, borrowed by a frame that is still active.
        unsafe { &*yielder }.suspend(pause);
    }
}

impl Scheduler for Switching {
    fn waker(&self) -> Waker {
        Self::context()
            .signal
            .get_or_init(Arc::default)
            .clone()
            .into()
    }

    fn park(&self, until: Instant) {
        Self::pause(Pause::Until(until));
    }

    fn give_way(&self) {
        Self::pause(Pause::GiveWay);
    }

    fn stack_left(&self) -> usize {
        let context = Self::context();
        (&raw const context)
            .addr()
            .saturating_sub(context.stack_end)
    }
}

/// A coroutine's stack, from this thread's pool. It must be used at once.
pub(crate) struct Stack(DefaultStack);

impl Stack {
    /// `None` if all of the thread's stacks are in use.
    pub fn take() -> Option<Self> {
        let make = || {
            let made = STACKS_MADE.get();
            let stack = (made < MOST_STACKS)
                .then(|| DefaultStack::new(STACK_SIZE))?
                .ok()?;
            STACKS_MADE.set(made + 1);
            Some(stack)
        };
        FREE_STACKS
            .with_borrow_mut(Vec::pop)
            .or_else(make)
            .map(Self)
    }

    /// As [`crate::blocking`], but on this thread, which must have a `LocalSet`.
    pub async fn run<T: 'static>(self, work: impl FnOnce() -> T + 'static) -> Result<T> {
        let context = Rc::new(Context {
            yielder: Cell::new(std::ptr::null()),
            signal: OnceCell::new(),
            stack_end: self.0.limit().get(),
        });
        let coroutine = Coroutine::with_stack(self.0, |yielder, ()| {
            Switching::context().yielder.set(yielder);
            work()
        });
        match (Task { coroutine, context }).resume() {
            Step::Done(result) => result,
            // A task of its own goes on even if the request is dropped, and so gives up its locks.
            paused => (tokio::task::spawn_local(paused.finish()).await).map_err(Error::internal)?,
        }
    }
}

struct Task<T> {
    coroutine: Coroutine<(), Pause, T, DefaultStack>,
    context: Rc<Context>,
}

enum Step<T> {
    Paused(Task<T>, Pause),
    Done(Result<T>),
}

impl<T> Task<T> {
    fn resume(mut self) -> Step<T> {
        RUNNING.set(Some(self.context.clone()));
        let outer = set_scheduler(&Switching);
        let step = catch_unwind(AssertUnwindSafe(|| self.coroutine.resume(())));
        set_scheduler(outer);
        RUNNING.set(None);
        let result = match step {
            Ok(CoroutineResult::Yield(pause)) => return Step::Paused(self, pause),
            Ok(CoroutineResult::Return(result)) => Ok(result),
            Err(_) => Err(Error::internal("the engine panicked")),
        };
        FREE_STACKS.with_borrow_mut(|stacks| stacks.push(self.coroutine.into_stack()));
        Step::Done(result)
    }
}

impl<T> Step<T> {
    async fn finish(mut self) -> Result<T> {
        loop {
            let (task, pause) = match self {
                Self::Paused(task, pause) => (task, pause),
                Self::Done(result) => return result,
            };
            match (pause, task.context.signal.get()) {
                (Pause::Until(end), Some(signal)) => {
                    drop(tokio::time::timeout_at(end.into(), signal.0.notified()).await)
                }
                _ => tokio::task::yield_now().await,
            }
            self = task.resume();
        }
    }
}
