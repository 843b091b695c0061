import {
  Bar,
  BarChart,
  CartesianGrid,
  Legend,
  Tooltip,
  XAxis,
  YAxis,
} from "recharts";
import type { MonthTotals } from "@/api/cash-flow";
import { formatMonth } from "@/lib/dates";
import { rupees, shortRupees } from "@/lib/money";

const axis = {
  tickLine: false,
  axisLine: false,
  tick: { fill: "var(--color-muted)", fontSize: 12 },
};
const bar = { radius: 3, maxBarSize: 18, isAnimationActive: false };

export function CashFlowChart({
  months,
  height = 260,
}: {
  months: MonthTotals[];
  height?: number;
}) {
  if (months.every(({ income, expenses }) => income === 0 && expenses === 0)) {
    return (
      <p className="py-16 text-center text-sm text-muted">
        No income or expenses in this period.
      </p>
    );
  }
  return (
    <BarChart
      responsive
      width="100%"
      height={height}
      data={months}
      barGap={2}
      aria-label="Income and expenses by month"
    >
      <CartesianGrid vertical={false} stroke="var(--color-line)" />
      <XAxis
        dataKey="month"
        tickFormatter={(month: string) => formatMonth(month).slice(0, 3)}
        {...axis}
      />
      <YAxis width={62} tickFormatter={shortRupees} {...axis} />
      <Tooltip
        cursor={{ fill: "var(--color-raised)" }}
        contentStyle={{
          background: "var(--color-canvas)",
          border: "1px solid var(--color-edge)",
          borderRadius: 12,
        }}
        labelFormatter={(month) =>
          typeof month === "string" ? formatMonth(month) : month
        }
        formatter={(amount) => rupees(Number(amount))}
      />
      <Legend
        iconType="circle"
        iconSize={8}
        itemSorter={null}
        wrapperStyle={{ fontSize: 12 }}
      />
      <Bar dataKey="income" name="Income" fill="var(--color-brand)" {...bar} />
      <Bar
        dataKey="expenses"
        name="Expenses"
        fill="var(--color-info)"
        {...bar}
      />
    </BarChart>
  );
}
