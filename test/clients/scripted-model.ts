import { EventEmitter, on, once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A model on loopback that does what the test says, and tells the test what has reached it. */
export async function scriptedModel(api) {
  const events = new EventEmitter();
  const turns = on(events, 'turn');
  let turn = null;
  let count = 0;

  function send(response, tool, fields) {
    const lines = api
      .reply(`call_${++count}`, tool, fields)
      .map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(lines.join(''));
  }

  const server = createServer(async (request, response) => {
    const body = JSON.parse((await text(request)) || '{}');
    const tool = api.toolIn(body);
    // An agent also asks its model for titles and the like.
    if (tool) events.emit('turn', { body, tool, response });
    else send(response, ...(api.searchIn?.(body) ?? []));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());

  async function next() {
    [turn] = (await turns.next()).value;
    return turn;
  }

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** The agent's first request that offers the tool. */
    start: next,
    fail: (error) => events.listenerCount('error') > 0 && events.emit('error', error),
    async call(fields) {
      send(turn.response, turn.tool, fields);
      const parts = api.resultIn((await next()).body);
      return {
        text: parts.map((part) => part.text ?? '').join('\n'),
        pictures: parts.flatMap((part) => part.picture ?? []),
      };
    },
  };
}
