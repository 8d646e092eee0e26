import type { ApprovalRequest } from '@shuck/core/internal';
import { ApprovalFiles, type Approvals, type Methods } from '@shuck/core/sharing';

type Standing = Awaited<ReturnType<Approvals['take']>>;

/** A request is posted on every replica, so that the owner may answer on any, and its call may come again on any. */
export class SharedApprovals implements Approvals {
  private readonly own = new ApprovalFiles();

  readonly methods: Methods = {
    postApproval: (request: ApprovalRequest) => this.own.post(request),
    takeApproval: ({ id }: { id: string }) => this.own.take(id),
    withdrawApproval: ({ id }: { id: string }) => this.own.withdraw(id),
  };

  /** `askOthers` never fails: without Redis, a replica's own files have to do. */
  constructor(private readonly askOthers: <T>(method: string, params: unknown) => Promise<T[]>) {}

  async post(request: ApprovalRequest): Promise<void> {
    await Promise.all([this.own.post(request), this.askOthers('postApproval', request)]);
  }

  async take(id: string): Promise<Standing> {
    const all = [await this.own.take(id), ...(await this.askOthers<Standing>('takeApproval', { id }))];
    const standing = (['declined', 'approved', 'waiting'] as const).find((one) => all.includes(one));
    if (standing && standing !== 'waiting') await this.withdraw(id);
    return standing;
  }

  async withdraw(id: string): Promise<void> {
    await Promise.all([this.own.withdraw(id), this.askOthers('withdrawApproval', { id })]);
  }
}
