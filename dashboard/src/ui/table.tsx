import type { ReactNode } from "react";

/** One column of a table. */
export interface Column<Row> {
  title: string;
  cell(row: Row): ReactNode;
  /** `main` names the row and takes the spare width. `figure` and `actions` stand to the right. */
  kind?: "main" | "figure" | "actions";
}

/** A table. On a phone each row becomes a block, with the columns' titles as labels. */
export function Table<Row>({ rows, columns, keyOf }: { rows: Row[]; columns: Column<Row>[]; keyOf(row: Row): string }) {
  return (
    <div className="table">
      <table>
        <thead>
          <tr>
            {columns.map(({ title, kind }) => (
              <th key={title} scope="col" className={kind}>
                <span className={kind === "actions" ? "unseen" : undefined}>{title}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map(({ title, kind, cell }) => (
                <td key={title} className={kind} data-title={title}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
