import { AllCommunityModule, createGrid, ModuleRegistry } from "ag-grid-community";
import { COLOURS, createForm, LONG_ROWS, ROWS, reportCell, WIDGET_NAME } from "./shared/data.js";

ModuleRegistry.registerModules([AllCommunityModule]);

function mountPage(rowsByWidget) {
  const container = createForm();
  container.style.height = "300px";
  createGrid(container, {
    rowData: rowsByWidget[WIDGET_NAME],
    defaultColDef: { editable: true, width: 140 },
    columnDefs: [
      { field: "Part", editable: false },
      { field: "Stock" },
      { field: "Note" },
      { field: "Colour", cellEditor: "agSelectCellEditor", cellEditorParams: { values: COLOURS } },
      { field: "Due" },
    ],
    onCellValueChanged: ({ data, colDef, newValue }) => reportCell(data, colDef.field, newValue),
  });
}

mountPage({
  grid: ROWS,
  long_grid: LONG_ROWS,
});
