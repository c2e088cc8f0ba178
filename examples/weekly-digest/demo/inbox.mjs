import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';

/** An SMTP server on loopback that keeps its mail. `options` are smtp-server's. */
export async function startInbox(options = {}) {
  const mails = [];
  const smtp = new SMTPServer({
    disabledCommands: ['AUTH', 'STARTTLS'],
    disableReverseLookup: true,
    onData(stream, { envelope }, done) {
      text(stream).then((source) => {
        mails.push({ to: envelope.rcptTo[0].address, source });
        done();
      }, done);
    },
    ...options,
  });
  await once(smtp.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `smtp://127.0.0.1:${smtp.server.address().port}`,
    mails,
    stop: () => new Promise((resolve) => smtp.close(resolve)),
  };
}
