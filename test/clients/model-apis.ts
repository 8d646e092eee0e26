/**
 * As much of each vendor's API as its agent needs. `toolIn` finds shuck's tool in a request, `resultIn` the parts of the
 * last result, and `reply` gives the events in which the model calls the tool, or says that it is done.
 */
const isShuck = ({ name }) => name?.includes('shuck_run');
const text = (value) => ({ text: value });
const picture = (base64) => ({ picture: Buffer.from(base64.replace(/^data:.*,/, ''), 'base64') });

export const MESSAGES = {
  toolIn(body) {
    const tool = body.tools?.find(isShuck);
    return tool && { ...tool, schema: tool.input_schema };
  },
  /** Claude Code offers only the tool's name, until its model asks for the rest. */
  searchIn(body) {
    const tool = body.tools?.find(({ name }) => name === 'ToolSearch');
    const [name] = /mcp__\w*shuck_run/.exec(JSON.stringify(body.messages ?? [])) ?? [];
    return tool && name ? [tool, { query: `select:${name}` }] : [];
  },
  resultIn({ messages }) {
    const { content } = messages
      .flatMap((message) => message.content)
      .findLast(({ type }) => type === 'tool_result');
    if (typeof content === 'string') return [text(content)];
    return content.map((part) => (part.type === 'image' ? picture(part.source.data) : text(part.text)));
  },
  reply(id, tool, fields) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [content_block, delta] = fields
      ? [
          { type: 'tool_use', id, name: tool.name, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(fields) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text: 'Done.' },
        ];
    return [
      {
        type: 'message_start',
        message: { id, type: 'message', role: 'assistant', model: 'scripted', content: [], usage },
      },
      { type: 'content_block_start', index: 0, content_block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: fields ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ];
  },
};

export const RESPONSES = {
  toolIn(body) {
    const all = (body.tools ?? []).flatMap(
      (one) => one.tools?.map((tool) => ({ ...tool, namespace: one.name })) ?? one,
    );
    const tool = all.find(isShuck);
    return tool && { ...tool, schema: tool.parameters };
  },
  resultIn({ input }) {
    const { output } = input.findLast(({ type }) => type === 'function_call_output');
    if (typeof output === 'string') return [text(output)];
    return output.map((part) => (part.type === 'input_image' ? picture(part.image_url) : text(part.text)));
  },
  reply(id, tool, fields) {
    const item = fields
      ? {
          type: 'function_call',
          call_id: id,
          name: tool.name,
          namespace: tool.namespace,
          arguments: JSON.stringify(fields),
        }
      : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] };
    return [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id } },
    ];
  },
};

export const GENERATE_CONTENT = {
  toolIn(body) {
    const tool = body.tools?.flatMap(({ functionDeclarations = [] }) => functionDeclarations).find(isShuck);
    return tool && { ...tool, schema: tool.parametersJsonSchema };
  },
  resultIn({ contents }) {
    const { parts } = contents.findLast((content) =>
      content.parts.some(({ functionResponse }) => functionResponse),
    );
    return parts
      .flatMap((part) => [part, ...(part.functionResponse?.parts ?? [])])
      .map(({ functionResponse: { response } = {}, inlineData, text: words }) =>
        inlineData ? picture(inlineData.data) : text(response?.output ?? response?.error ?? words),
      );
  },
  reply(_id, tool, fields) {
    const part = fields ? { functionCall: { name: tool.name, args: fields } } : { text: 'Done.' };
    return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }];
  },
};
