// Generated from browser/probe.py by `./dev build`. Do not edit.

type Awaitable<T> = T | Promise<T>;

export type LexiconName =
  | "ONE_TIME_CODE_NAME"
  | "SIGN_IN_LABEL"
  | "TOTAL_LABEL"
  | "DATE_GROUP_HEADING"
  | "BUSY_TEXT"
  | "SEARCH_LABEL"
  | "PASSWORD_NAME"
  | "CONFIRM_CONTROL"
  | "NEXT_CONTROL"
  | "PREVIOUS_CONTROL"
  | "YEAR_CONTROL"
  | "YEAR_SEGMENT"
  | "MONTH_SEGMENT"
  | "DAY_SEGMENT"
  | "HOUR_SEGMENT"
  | "MINUTE_SEGMENT"
  | "SECOND_SEGMENT"
  | "PERIOD_SEGMENT"
  | "PLACEHOLDER_CLASS"
  | "SELECTED_CLASS"
  | "SELECT_CLASS"
  | "EXPANDED_CLASS"
  | "REMOVE_CONTROL"
  | "EXPANDER_CLASS"
  | "RANGE_CLASS"
  | "RATING_CLASS"
  | "TAG_INPUT_CLASS"
  | "BUSY_CLASS"
  | "ERROR_CLASS"
  | "TRANSIENT_CLASS"
  | "CLICK_FEEDBACK_CLASS"
  | "STATE_ATTRIBUTE"
  | "TRACKING_KEY";

export interface ProbeApi {
  readPage(): Awaitable<Page>;
  readText(number: number | null, maxLength: number): Awaitable<TextResult | null>;
  takeSnapshot(number: number | null, searchText: string, maxCharacters: number, startIndex: number): Awaitable<SnapshotData>;
  describeElements(numbers: Array<number>): Awaitable<Array<TargetData | null>>;
  readValues(numbers: Array<number>): Awaitable<Array<string | null>>;
  isSameWidget(number: number, otherNumber: number): Awaitable<boolean>;
  searchElements(query: SearchQuery): Awaitable<SearchResult>;
  scrollToMatch(query: SearchQuery, column: string, timeoutMs: number): Awaitable<boolean>;
  listCandidates(role: string, words: Array<string>): Awaitable<Array<TargetData>>;
  findBySelectors(chains: Array<Array<string>>, optionValue: string | null): Awaitable<SelectorMatch | null>;
  readContext(number: number | null): Awaitable<ContextData>;
  takeReceivedData(waitsForActivity: boolean): Awaitable<ReceivedDataResult>;
  readLocalStorage(): Awaitable<Record<string, Record<string, string>>>;
  hasSessionStorage(): Awaitable<boolean>;
  describeList(number: number, examples: Array<[string, string]>, nextNumber: number | null): Awaitable<ListDescription | null>;
  describeNextControl(locator: ListLocator, number: number): Awaitable<NextControl | null>;
  readList(locator: ListLocator, fields: Array<FieldLocator>, nextControl: NextControl | null, mode: string, pageNumber: number): Awaitable<ListView | "ambiguous" | null>;
  markRecord(index: number): Awaitable<void>;
  renewMark(texts: Array<string>): Awaitable<boolean>;
  inspectRows(row: Array<string>, columns: Array<string>): Awaitable<RowInspection>;
  waitForLoad(skipsContent: boolean, nextQuery: SearchQuery | null): Awaitable<LoadResult>;
  pollLoading(limits: LoadingLimits, query: SearchQuery | null): Awaitable<boolean>;
  waitForText(text: string, timeoutMs: number): Awaitable<boolean>;
  waitForWorkEnd(name: string, timeoutMs: number): Awaitable<void>;
  listBackgroundDelays(): Awaitable<Array<number>>;
  getViewport(): Awaitable<[number, number, number, number]>;
  convertFramePoint(frameId: string, point: [number, number]): Awaitable<[number, number]>;
  prepareScreenshot(number: number, waitsForAnimations: boolean): Awaitable<FramingData | null>;
  findMasks(texts: Array<string>, masksAllFields: boolean): Awaitable<Array<[string, [number, number, number, number]]>>;
  readSurroundings(number: number, margin: [number, number], maxWordCount: number): Awaitable<Surroundings>;
  computeFontChecksum(): Awaitable<number>;
  aimAtElement(number: number, options: AimOptions, action: ActionOptions | null): Awaitable<AimResult>;
  aimThroughFrame(frameId: string, point: [number, number], action: ActionOptions | null): Awaitable<PointResult>;
  startAction(action: ActionOptions): Awaitable<boolean>;
  startPageAction(action: ActionOptions, refocusesField: boolean): Awaitable<PageActionResult>;
  waitForHover(): Awaitable<HoverResult>;
  waitForBlur(): Awaitable<void>;
  findScroller(usesElement: boolean, isHorizontal: boolean, isForward: boolean): Awaitable<ScrollerData>;
  chooseTypingMode(expectedValue: string | null): Awaitable<"sequential" | "batched" | "inserted">;
  settleAction(options: SettleOptions): Awaitable<SettleResult | null>;
  collectChanges(nextQuery: SearchQuery | null): Awaitable<SettleResult | null>;
  endAction(actionId: string): Awaitable<void>;
  releaseMessage(messageId: number, decision: string): Awaitable<void>;
  setRequestHeld(requestId: number, isHeld: boolean): Awaitable<void>;
  hasFocus(): Awaitable<boolean>;
  focusField(selectsAll: boolean, isSecret: boolean): Awaitable<boolean>;
  markFocusedFieldSecret(): Awaitable<void>;
  pasteText(text: string): Awaitable<boolean>;
  preselectOption(index: number): Awaitable<string>;
  scrollToOption(index: number): Awaitable<[number, number]>;
  presetValue(value: string): Awaitable<PresetResult>;
  unmuteInput(): Awaitable<void>;
  forceValue(value: string): Awaitable<void>;
  waitForValueChange(oldValue: number): Awaitable<string | null>;
  focusCharacterBox(index: number): Awaitable<void>;
  startWidget(kind: "" | "popup" | "range" | "choices" | "calendar" | "segments" | "cell" | "wrapper", isCompared: boolean): Awaitable<WidgetState>;
  inspectWidget(skipsTimers: boolean, minWaitMs: number): Awaitable<WidgetState>;
  aimAtPart(partId: number, isChoice: boolean): Awaitable<[number, number] | null>;
  aimOutsideWidget(): Awaitable<[number, number] | null>;
  focusPart(partId: number | null): Awaitable<boolean>;
  blurWidget(): Awaitable<boolean>;
  scrollOptions(partId: number, isRewind: boolean): Awaitable<boolean>;
  enterInnerField(options: AimOptions, skipsTimers: boolean): Awaitable<InputPlan | null>;
  isInnerFieldOpen(skipsTimers: boolean): Awaitable<boolean>;
  showBanner(message: string | null): Awaitable<void>;
  setRecording(isEnabled: boolean): Awaitable<void>;
}

export interface ActionOptions {
  id: string;
  kind: string;
  guards_input?: boolean;
  checked_url?: string;
  locks_fields?: boolean;
  is_commit?: boolean;
  blocks_socket_writes?: boolean;
  allows_queued_writes?: boolean;
  approves_typing?: boolean;
  is_one_way?: boolean;
  completion_texts?: Array<string>;
  finds_duplicates?: boolean;
  omits_lines?: boolean;
  context_depth?: "identifiers" | "page";
}

export interface AimOptions {
  offset?: [number, number] | null;
  uses_keyboard?: boolean;
  requires_editable?: boolean;
  allows_disabled?: boolean;
  allows_inner_hit?: boolean;
  skips_scroll?: boolean;
  skips_hit_test?: boolean;
  takes_focus?: boolean;
  value?: string;
  values?: Array<string>;
}

export interface AimResult {
  problem?: string;
  cover?: Array<LineData>;
  point?: [number, number];
  target?: TargetData;
  twins?: Array<TargetData>;
  page?: Page;
  context?: ContextData | null;
  origin?: string;
  plan?: InputPlan;
}

export interface ChangeData {
  page: Page;
  effects?: Array<string>;
  is_attributed?: boolean;
  is_only_busy?: boolean;
  lines?: Array<LineData>;
  has_more_lines?: boolean;
  new_text_length?: number;
  removed_texts?: Array<string>;
  messages?: Array<Message>;
  validation_errors?: Array<string>;
  opened_dialog?: string | null;
  long_timer_delays?: Array<number>;
  is_delayed?: boolean;
  has_pending_request?: boolean;
  value?: string | null;
  has_slipped?: boolean;
  failed_reads?: Array<[string, number]>;
  joined_characters?: string;
  picker_event?: PickerEvent | null;
  adds_controls?: boolean;
  is_already_satisfied?: boolean;
}

export interface Chip {
  id: number;
  label: string;
}

export interface Choice {
  label: string;
  text: string;
}

export interface ContextData {
  url: string;
  identifiers: Record<string, string>;
  meta_tags?: Array<[string, string]>;
  data?: Array<ReceivedRecord>;
  embedded?: string | null;
  fields?: Array<FieldState>;
  lines?: Array<TextLine>;
  list_state?: ListData | null;
  in_row?: boolean;
  in_dialog?: boolean;
}

export interface FieldLocator {
  name: string;
  column: string;
  path: Array<PathSegment>;
  source: "text" | "own_text" | "url";
  prefixes: Array<string>;
  suffix: string;
  is_required: boolean;
}

export interface FieldState {
  name?: string;
  label?: string;
  kind?: string;
  hidden?: boolean;
  edited?: boolean;
  value?: string;
  submitted?: Array<string>;
  options?: Array<[string, string]>;
  caption?: string;
  volatility?: "token" | "timestamp" | "generated" | "unchanged" | null;
}

export interface FramingData {
  box: [number, number, number, number];
  viewport: [number, number, number, number];
  page_version: string | null;
  dynamic_boxes: Array<[number, number, number, number]>;
}

export interface HoverResult {
  has_arrived: boolean;
  offset: [number, number] | null;
}

export interface InputPlan {
  field?: string;
  widget?: "" | "popup" | "range" | "choices" | "calendar" | "segments" | "cell" | "wrapper";
  value?: string | null;
  is_read_only?: boolean;
  is_code_editor?: boolean;
  box_count?: number;
  blurs_field?: boolean;
  keyed?: boolean;
  hovered?: boolean;
  hovers?: boolean;
  point?: [number, number];
  options?: Array<OptionMatch>;
  labels?: Array<string>;
  selected?: Array<number>;
  focused?: boolean;
  key?: string;
}

export interface LineData {
  role: string;
  name?: string;
  depth?: number;
  states?: Array<string>;
  value?: string;
  options?: Array<string>;
  omitted_option_count?: number;
  column?: string;
  hint?: string;
  url?: string;
  number?: number;
  cover_number?: number;
  index?: number;
  frame?: string;
}

export interface ListData {
  sort: Array<string>;
  rows: Array<Array<string>>;
  controls: Array<PagerControl>;
  text: string;
}

export interface ListDescription {
  locator?: ListLocator;
  fields?: Array<FieldLocator>;
  next_control?: NextControl;
  missing_field?: string;
  headings?: Array<string>;
}

export interface ListExtent {
  pager: PagerData;
  rendered_count: number;
  is_partial: boolean;
  is_busy: boolean;
}

export interface ListLocator {
  is_table: boolean;
  root_selector: string;
  record_selector: string;
  headings: Array<string>;
  title: string;
  similar_count: number;
  similar_index: number;
  requires_title: boolean;
}

export interface ListView {
  rows: Array<RowData>;
  is_continuation: boolean;
  rendered_count: number;
  missing_columns: Array<string>;
  has_other_items: boolean;
  is_busy: boolean;
  declared_count: number;
  header_row_count: number;
  title: string;
  pager: PagerData;
  next: TargetData | null;
  scroller_number: number | null;
  can_scroll: boolean;
  has_rows_above: boolean;
  has_rows_below: boolean;
}

export interface LoadResult {
  page: Page;
  messages: Array<Message>;
  captions: Array<string>;
}

export interface LoadingLimits {
  max_request_age_ms: number;
  max_timer_delay_ms: number;
  min_idle_ms: number;
}

export interface Message {
  text: string;
  is_alert?: boolean;
  has_error_style?: boolean;
  is_field_error?: boolean;
  is_in_new_dialog?: boolean;
  is_unmarked?: boolean;
  is_red?: boolean;
}

export interface MonthState {
  day_labels: Array<string>;
  header: string;
  day_ids: Array<number | null>;
}

export interface NextControl {
  label: string;
  icon: string;
  distance: number;
  is_page_number: boolean;
}

export interface ObstacleData {
  problem?: string;
  cover?: Array<LineData>;
}

export interface OptionMatch {
  problem?: string;
  index?: number;
  label?: string;
}

export interface OptionState {
  id: number;
  label: string;
  aliases: Array<string>;
  value: string;
  indent: number;
  list_id: number;
  is_selected: boolean;
  is_disabled: boolean;
  is_link: boolean;
  is_expanded: boolean | null;
  expander_id: number | null;
  checkbox_id: number | null;
}

export interface Page {
  url?: string;
  title?: string;
  headings?: Array<string>;
  labels?: Array<string>;
  regions?: Array<string>;
  text?: string;
  list_boxes?: Array<string>;
  choices?: Array<Choice> | null;
  credential_prompt?: "" | "password" | "code" | "user";
  checked_rows?: Array<string>;
  filled_field_count?: number;
  pending_work?: Array<string>;
}

export interface PageActionResult {
  page: Page;
  origin: string;
  field: string;
  context: ContextData | null;
}

export interface Pager {
  id: number;
  step: number;
}

export interface PagerControl {
  label: string;
  rel: string;
}

export interface PagerData {
  controls: Array<PagerControl>;
  lines: Array<string>;
}

export interface PathSegment {
  selector: string;
  index: number;
  label: string;
}

export interface PickerEvent {
  kind: "open" | "option" | "day" | "key" | "other";
  label?: string;
  option_labels?: Array<string>;
  day_labels?: Array<string>;
  header?: string;
  language?: string;
  shown_values?: Array<string>;
}

export interface PointResult {
  problem?: string;
  cover?: Array<LineData>;
  point?: [number, number];
}

export interface PresetResult {
  problem?: string;
  keys?: [string, string] | null;
}

export interface ReceivedDataResult {
  data: Array<ReceivedRecord>;
  pending: Array<string>;
}

export interface ReceivedRecord {
  kind: string;
  url: string;
  status: number;
  body: string | null;
}

export interface RowData {
  values: Array<string>;
  links: Array<string>;
  key: string;
  text: string;
}

export interface RowInspection {
  has_row: boolean;
  lists: Array<ListExtent>;
}

export interface ScrollerData {
  remaining_distance: number;
  size: number;
  point: [number, number];
}

export interface SearchQuery {
  role: string;
  name: string;
  exact_name: string;
  row: Array<string>;
  columns: Array<string>;
  row_hint: string;
  ignores_case?: boolean;
  prefetches_framing?: boolean;
  list_end?: string | null;
  in_marked_record?: boolean;
  filler_row_hashes?: Array<string>;
}

export interface SearchResult {
  targets: Array<TargetData>;
  page: Page | null;
}

export interface Segment {
  id: number;
  part: "year" | "month" | "day" | "hour" | "minute" | "second" | "period";
}

export interface SelectorMatch {
  target: TargetData;
  option_label: string | null;
}

export interface SettleOptions {
  timeout_ms: number;
  min_wait_ms: number;
  skips_timers: boolean;
  blurs_field: boolean;
  next_query: SearchQuery | null;
}

export interface SettleResult {
  change?: ChangeData;
  obstacle?: ObstacleData;
}

export interface SnapshotData {
  problem?: string;
  url?: string;
  title?: string;
  lines?: Array<LineData>;
  next_index?: number | null;
}

export interface Surroundings {
  unrelated_boxes: Array<[number, number, number, number]>;
  neighbors: Array<[string, [number, number, number, number]]>;
  words: Array<[string, [number, number, number, number]]>;
  blocks: Array<[string, Array<number>, Array<[number, number, number, number]>]>;
}

export interface TargetData {
  role: string;
  name?: string;
  text?: string;
  field_kind?: string;
  attrs?: Record<string, string>;
  row?: Array<string>;
  columns?: Array<string>;
  row_key_length?: number;
  dialog?: string | null;
  form?: string | null;
  section?: string;
  nearby_text?: string;
  discriminator?: string;
  ignores_case?: boolean;
  has_fixed_words?: boolean;
  box?: [number, number, number, number];
  number: number;
}

export interface TextInput {
  id: number;
  hint: string;
  value: string;
  is_submitted: boolean;
}

export interface TextLine {
  text: string;
  zone: "scope" | "main" | "banner";
  list_name?: string;
  notice?: boolean;
  precedes_target?: boolean;
}

export interface TextResult {
  text: string;
  target: TargetData | null;
  page: Page;
}

export interface WidgetState {
  values: Array<string>;
  value: string;
  hidden_value: string | null;
  is_inline: boolean;
  is_open: boolean;
  is_expanded: boolean;
  is_loading: boolean;
  is_multiple: boolean;
  is_search: boolean;
  has_focus_in_popup: boolean;
  has_missed_part: boolean;
  options: Array<OptionState>;
  chips: Array<Chip>;
  months: Array<MonthState>;
  pagers: Array<Pager>;
  segments: Array<Segment>;
  inputs: Array<TextInput>;
  opener_id: number;
  filter_id: number | null;
  confirm_id: number | null;
  language: string;
}
